<?xml version="1.0" encoding="UTF-8"?>
<!-- Lists and documents the Kotlin package. `cargo xtask` sets `revision` and `output`. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.novuagents</groupId>
  <artifactId>api-tools</artifactId>
  <version>${revision}</version>

  <dependencies>
    <dependency>
      <groupId>dev.novuagents</groupId>
      <artifactId>novu-agents</artifactId>
      <version>${revision}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-reflect</artifactId>
      <version>2.3.21</version>
    </dependency>
    <dependency>
      <groupId>jakarta.servlet</groupId>
      <artifactId>jakarta.servlet-api</artifactId>
      <version>6.0.0</version>
    </dependency>
    <dependency>
      <groupId>io.ktor</groupId>
      <artifactId>ktor-server-core-jvm</artifactId>
      <version>3.3.3</version>
    </dependency>
  </dependencies>

  <build>
    <directory>${output}</directory>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <configuration>
          <executable>java</executable>
          <arguments>
            <argument>-XX:TieredStopAtLevel=1</argument>
            <argument>-classpath</argument>
            <classpath/>
            <argument>ListKotlin.java</argument>
          </arguments>
          <outputFile>${output}/kotlin.txt</outputFile>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.jetbrains.dokka</groupId>
        <artifactId>dokka-maven-plugin</artifactId>
        <version>2.1.0</version>
        <configuration>
          <moduleName>novu-agents</moduleName>
          <offlineMode>true</offlineMode>
          <outputDir>${output}</outputDir>
          <sourceDirectories>
            <dir>${project.basedir}/../../../bindings/kotlin/src/main/kotlin</dir>
            <dir>${project.basedir}/../../../bindings/kotlin/src/generated</dir>
            <dir>${project.basedir}/../../../bindings/kotlin/uniffi/generated/kotlin</dir>
          </sourceDirectories>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
