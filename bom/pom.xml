<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, so that importing this pins Waybill's artifacts and nothing else. -->
  <groupId>dev.waybill</groupId>
  <artifactId>waybill-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <name>Waybill BOM</name>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-cdi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-rabbitmq</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-tck</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-nats</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-grpc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-postgres</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-asyncapi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-console</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waybill</groupId>
        <artifactId>waybill-opentelemetry</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- Lets "mvn spotless:apply" resolve its prefix in every module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
