<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-node</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>orrery-engine</artifactId>
  <description>Operations, routing and forwarding behind one request model</description>

  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-script</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-control</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-replication</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- These tests mostly wait for leases and elections. Each fork has ports of its own. -->
          <forkCount>3</forkCount>
          <systemPropertyVariables>
            <orrery.test.fork>$${surefire.forkNumber}</orrery.test.fork>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
