// `cargo xtask package aar` runs this in a folder that also has the Kotlin package's sources, without
// `server`, and the native libraries. It passes `version` and `minSdk`.

import org.jetbrains.kotlin.gradle.dsl.JvmTarget

plugins {
    id("com.android.library") version "8.13.2"
    kotlin("android") version "2.3.21"
    `maven-publish`
}

group = "dev.novuagents"

android {
    namespace = "dev.novuagents"
    compileSdk = 35
    defaultConfig {
        minSdk = providers.gradleProperty("minSdk").get().toInt()
        consumerProguardFiles("consumer-rules.pro")
    }
    compileOptions {
        sourceCompatibility = JavaVersion.VERSION_11
        targetCompatibility = JavaVersion.VERSION_11
    }
    sourceSets["main"].kotlin.srcDirs("src/generated", "uniffi/generated/kotlin")
    publishing { singleVariant("release") }
}

kotlin { compilerOptions { jvmTarget = JvmTarget.JVM_11 } }

// The versions are those of bindings/kotlin/pom.xml.
dependencies {
    api("org.jetbrains.kotlinx:kotlinx-coroutines-core:1.10.2")
    api("org.jetbrains.kotlinx:kotlinx-serialization-json:1.9.0")
    implementation("net.java.dev.jna:jna:5.19.1@aar")
}

publishing {
    publications {
        register<MavenPublication>("release") {
            afterEvaluate { from(components["release"]) }
        }
    }
}
