<?xml version="1.0" encoding="UTF-8"?>
<!-- Keeps Narayana's log in target, and its recovery port closed. -->
<properties>
  <entry key="ObjectStoreEnvironmentBean.objectStoreDir">target/transactions</entry>
  <entry key="ObjectStoreEnvironmentBean.communicationStore.objectStoreDir">target/transactions</entry>
  <entry key="CoordinatorEnvironmentBean.transactionStatusManagerEnable">false</entry>
  <entry key="CoreEnvironmentBean.nodeIdentifier">test</entry>
  <entry key="CoreEnvironmentBean.processImplementationClassName">com.arjuna.ats.internal.arjuna.utils.UuidProcessId</entry>
</properties>
