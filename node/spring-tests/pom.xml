<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>orrery-spring-tests</artifactId>
  <description>Spring Data Cosmos against Orrery, on a class path of its own</description>

  <properties>
    <!-- When an endpoint fails, the Java Cosmos SDK looks up host names of its own making. -->
    <test.jvm.options>-Dorg.slf4j.simpleLogger.log.com.azure=off "-Djdk.net.hosts.file=${maven.multiModuleProjectDirectory}/node/server/src/test/resources/hosts"</test.jvm.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-server</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-chaos-tests</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-spring-data-cosmos</artifactId>
      <version>7.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
