<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-node</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>orrery-api-console</artifactId>
  <description>The web console</description>

  <properties>
    <web.path>io/orrery/api/console/web</web.path>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orrery-api-cosmos</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java-util</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/web</directory>
        <targetPath>${web.path}</targetPath>
        <excludes>
          <exclude>**/*.d.ts</exclude>
        </excludes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- Takes from the WebJars only the files that index.html names. package.json has the same versions. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.webjars</groupId>
                  <artifactId>ace</artifactId>
                  <version>1.23.4</version>
                  <includes>**/src-min-noconflict/ace.js,**/src-min-noconflict/mode-javascript.js,**/src-min-noconflict/mode-json.js,**/src-min-noconflict/mode-sql.js,**/css/ace.css,**/LICENSE</includes>
                  <outputDirectory>${project.build.outputDirectory}/${web.path}/lib/ace</outputDirectory>
                  <fileMappers>
                    <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.FlattenFileMapper"/>
                  </fileMappers>
                </artifactItem>
                <artifactItem>
                  <groupId>org.webjars.npm</groupId>
                  <artifactId>uplot</artifactId>
                  <version>1.6.30</version>
                  <includes>**/uPlot.iife.min.js,**/uPlot.min.css,**/LICENSE</includes>
                  <outputDirectory>${project.build.outputDirectory}/${web.path}/lib/uplot</outputDirectory>
                  <fileMappers>
                    <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.FlattenFileMapper"/>
                  </fileMappers>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
