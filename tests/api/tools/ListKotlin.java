import static java.util.stream.Collectors.joining;

import java.io.File;
import java.util.List;
import java.util.jar.JarFile;
import kotlin.Metadata;
import kotlin.jvm.internal.Reflection;
import kotlin.reflect.*;
import kotlin.reflect.full.KClasses;

/** Prints the public API of the Kotlin jar. javap would not do: to the JVM, `internal` is public. */
class ListKotlin {
    static final int CLASS = 1, FILE = 2;

    public static void main(String[] arguments) throws Exception {
        var location = dev.novuagents.Client.class.getProtectionDomain().getCodeSource().getLocation();
        try (var jar = new JarFile(new File(location.toURI()))) {
            for (var entry : java.util.Collections.list(jar.entries())) {
                if (!entry.getName().endsWith(".class")) continue;
                var name = entry.getName().replaceFirst("\\.class$", "").replace('/', '.');
                list(Class.forName(name, false, ListKotlin.class.getClassLoader()));
            }
        }
    }

    static void list(Class<?> type) {
        var metadata = type.getAnnotation(Metadata.class);
        if (metadata == null) return;
        if (metadata.k() == FILE) {
            for (var member : Reflection.getOrCreateKotlinPackage(type).getMembers()) {
                printMember(type.getPackageName(), member);
            }
        } else if (metadata.k() == CLASS && isPublic(type)) {
            printClass(type, Reflection.getOrCreateKotlinClass(type));
        }
    }

    static boolean isPublic(Class<?> type) {
        return type == null
            || type.getCanonicalName() != null
                && Reflection.getOrCreateKotlinClass(type).getVisibility() == KVisibility.PUBLIC
                && isPublic(type.getEnclosingClass());
    }

    static void printClass(Class<?> type, KClass<?> kotlin) {
        var path = kotlin.getQualifiedName();
        var modifier = kotlin.isSealed() ? "sealed " : kotlin.isData() ? "data " : kotlin.isValue() ? "value "
            : kotlin.isOpen() ? "open " : kotlin.isFun() ? "fun " : "";
        var isObject = kotlin.getConstructors().isEmpty();
        var kind = type.isEnum() ? "enum class" : type.isAnnotation() ? "annotation class"
            : type.isInterface() ? "interface" : isObject ? "object" : "class";
        var parents = kotlin.getSupertypes().stream().map(Object::toString).filter(name -> !name.equals("kotlin.Any"));
        var inherits = parents.collect(joining(", ", " : ", "")).replaceFirst(" : $", "");
        print(path + ": " + modifier + kind + generics(kotlin.getTypeParameters()) + inherits);
        for (var field : type.getFields()) {
            if (field.isEnumConstant()) print(path + "." + field.getName() + ": entry");
        }
        kotlin.getConstructors().forEach(member -> printMember(path, member));
        KClasses.getDeclaredMembers(kotlin).forEach(member -> printMember(path, member));
    }

    static void printMember(String owner, KCallable<?> member) {
        // The compiler derives these from what is listed.
        var isDerived = member.getName().matches("component\\d+|copy|equals|hashCode|toString|values|valueOf|entries");
        if (isDerived || member.getVisibility() != KVisibility.PUBLIC) return;
        var receiver = parameters(member, KParameter.Kind.EXTENSION_RECEIVER).stream()
            .map(parameter -> parameter.getType() + ".").collect(joining());
        var values = parameters(member, KParameter.Kind.VALUE).stream().map(ListKotlin::parameter)
            .collect(joining(", ", "(", ")"));
        var name = receiver + member.getName();
        var signature = !(member instanceof KFunction<?> function)
            ? (isAssignable(member) ? "var " : "val ") + name
            : (function.isSuspend() ? "suspend " : "") + (function.isOperator() ? "operator " : "")
                + "fun" + generics(member.getTypeParameters()) + " " + name + values;
        print(owner + "." + name + ": " + signature + ": " + member.getReturnType());
    }

    static boolean isAssignable(KCallable<?> member) {
        return member instanceof KMutableProperty<?> property
            && property.getSetter().getVisibility() == KVisibility.PUBLIC;
    }

    static List<KParameter> parameters(KCallable<?> member, KParameter.Kind kind) {
        return member.getParameters().stream().filter(parameter -> parameter.getKind() == kind).toList();
    }

    static String parameter(KParameter parameter) {
        return (parameter.isVararg() ? "vararg " : "") + parameter.getName() + ": " + parameter.getType()
            + (parameter.isOptional() ? " = ..." : "");
    }

    static String generics(List<KTypeParameter> parameters) {
        return parameters.isEmpty() ? "" : parameters.stream()
            .map(parameter -> parameter + " : " + parameter.getUpperBounds().get(0))
            .collect(joining(", ", "<", ">")).replace(" : kotlin.Any?", "");
    }

    static void print(String line) {
        System.out.println(line.replaceAll("\\bdev\\.novuagents\\.|\\bkotlin(\\.collections)?\\.(?=[A-Z])", ""));
    }
}
