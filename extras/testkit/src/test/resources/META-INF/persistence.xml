<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="shop" transaction-type="JTA">
    <jta-data-source>java:jboss/datasources/ShopDS</jta-data-source>
    <class>dev.waybill.testkit.TransactionsTest$Invoice</class>
  </persistence-unit>
</persistence>
