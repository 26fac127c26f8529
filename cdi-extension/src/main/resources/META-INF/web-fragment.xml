<?xml version="1.0" encoding="UTF-8"?>
<web-fragment xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <name>waybill</name>

  <!-- Keeps WildFly from guessing. RestJsonChoice replaces the value; until then it reads as false. -->
  <context-param>
    <param-name>resteasy.preferJacksonOverJsonB</param-name>
    <param-value>undecided</param-value>
  </context-param>

  <!-- Shows that this file was read, which a web.xml can prevent. -->
  <context-param>
    <param-name>dev.waybill.web-fragment</param-name>
    <param-value>true</param-value>
  </context-param>
</web-fragment>
