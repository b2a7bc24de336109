<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-node</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>orrery-fuzz</artifactId>
  <description>Fuzz tests of the parsers, kept apart because Jazzer instruments the JVM that runs them</description>

  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-engine</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Replaying the seeds needs no instrumentation, which takes longer than they do. -->
      <id>replay</id>
      <activation>
        <property>
          <name>!env.JAZZER_FUZZ</name>
        </property>
      </activation>
      <properties>
        <test.jvm.options>-Djazzer.hooks=false</test.jvm.options>
      </properties>
    </profile>
  </profiles>
</project>
