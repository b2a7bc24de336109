<?xml version="1.0" encoding="UTF-8"?>
<!-- Lays out target/orrery, and packs it. Maven runs this, and supplies the properties. -->
<project name="distribution">
  <property name="home" location="${project.build.directory}/orrery"/>
  <property name="repacked" location="${project.build.directory}/repacked"/>

  <path id="jars" path="${runtime.classpath}"/>

  <macrodef name="keep-only-classes">
    <attribute name="library"/>
    <sequential>
      <pathconvert property="@{library}.jar">
        <restrict><path refid="jars"/><name name="**/@{library}-*.jar"/></restrict>
      </pathconvert>
      <zip destfile="${repacked}/@{library}.jar">
        <zipfileset src="${@{library}.jar}" includes="org/**"/>
      </zip>
    </sequential>
  </macrodef>

  <!-- Checking a jar's signature, or copying a native library out of one, would slow every start. -->
  <target name="repack">
    <mkdir dir="${repacked}"/>
    <keep-only-classes library="bcpkix"/>
    <keep-only-classes library="bcprov"/>
    <keep-only-classes library="bcutil"/>
    <keep-only-classes library="rocksdbjni"/>
    <unzip dest="${repacked}/native" overwrite="false">
      <restrict><path refid="jars"/><name regex="(rocksdbjni|netty)-[^/]*\.jar$"/></restrict>
      <patternset includes="*linux64.so *linux-aarch64.so **/*.jnilib META-INF/native/*.so"/>
      <flattenmapper/>
    </unzip>
  </target>

  <target name="distribution" depends="repack, lay-out, warm-up">
    <touch file="${home}/lib/built"/>
  </target>

  <target name="lay-out">
    <!-- Deleted, not overwritten: a running cluster keeps the files that it has open. -->
    <delete dir="${home}"/>
    <copy todir="${home}"><fileset dir="${basedir}/src/main/dist"/></copy>
    <chmod file="${home}/bin/orrery" perm="755"/>
    <copy todir="${home}/lib"><fileset dir="${repacked}"/></copy>
    <copy todir="${home}/lib" flatten="true">
      <file file="${project.build.directory}/${project.artifactId}-${project.version}.jar"/>
      <restrict>
        <path refid="jars"/>
        <name regex="(^|/)(?!bcpkix-|bcprov-|bcutil-|rocksdbjni-)[^/]*\.jar$"/>
      </restrict>
    </copy>
    <copy todir="${home}/lib/sdk" flatten="true">
      <restrict>
        <intersect>
          <path path="${compile.classpath}"/>
          <difference><path path="${compile.classpath}"/><path refid="jars"/></difference>
        </intersect>
        <name name="**/*.jar"/>
      </restrict>
    </copy>
    <!-- The class archive holds for one order of jars, which a wildcard would not keep. -->
    <manifestclasspath property="class.path" jarfile="${home}/lib/orrery.jar">
      <classpath><sort><fileset dir="${home}/lib" includes="*.jar"/></sort></classpath>
    </manifestclasspath>
    <jar destfile="${home}/lib/orrery.jar">
      <manifest>
        <attribute name="Main-Class" value="io.orrery.deploy.Orrery"/>
        <attribute name="Class-Path" value="${class.path}"/>
        <attribute name="Enable-Native-Access" value="ALL-UNNAMED"/>
      </manifest>
    </jar>
  </target>

  <!-- If this fails, the distribution works all the same, and starts more slowly. -->
  <target name="warm-up" unless="skipWarmUp">
    <exec executable="${home}/bin/orrery" failifexecutionfails="false" osfamily="unix">
      <arg value="warm-up"/>
    </exec>
  </target>

  <target name="archive">
    <property name="name" value="orrery-${project.version}"/>
    <tar destfile="${project.build.directory}/${name}.tar.gz" compression="gzip" longfile="posix">
      <tarfileset dir="${home}" prefix="${name}" includes="bin/*" filemode="755"/>
      <tarfileset dir="${home}" prefix="${name}" includes="lib/**" excludes="lib/built lib/*.jsa"/>
      <tarfileset dir="${basedir}/.." prefix="${name}" includes="*.md docs/**"/>
    </tar>
  </target>
</project>
