# JNA finds classes, fields and native methods by name.
-keep class com.sun.jna.** { *; }
-keep class dev.novuagents.** extends com.sun.jna.** { *; }
-keep interface dev.novuagents.** extends com.sun.jna.** { *; }
-keepclasseswithmembers class dev.novuagents.** { native <methods>; }
-dontwarn java.awt.**
