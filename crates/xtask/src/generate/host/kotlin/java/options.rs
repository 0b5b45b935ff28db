//! Java's classes of options, which have a setter for each of Kotlin's.

use super::file;
use crate::generate::Output;
use crate::generate::host::kotlin::options::{of_bridge, of_client, of_test_kit};
use crate::generate::host::kotlin::parameters::Parameter;
use crate::generate::host::kotlin::{kdoc, members};
use crate::generate::host::table::Table;

const IMPORTS: [&str; 5] = [
    "java.util.concurrent.Executor",
    "java.util.function.Supplier",
    "kotlin.time.toKotlinDuration",
    "kotlinx.coroutines.asCoroutineDispatcher",
    "kotlinx.coroutines.runInterruptible",
];

const EXECUTOR: &str = "/** Where handlers run, such as on virtual threads. The default is a pool of up to 200 threads. */
fun executor(executor: Executor): BridgeOptions = apply { handlerContext = executor.asCoroutineDispatcher() }";

pub fn generate(table: &Table) -> Output {
    let mut bridge = of_bridge(table);
    // Java's bridge takes a client itself.
    bridge.retain(|option| option.name != "client");
    let call = [
        Parameter::own(
            "idempotencyKey",
            "String? = null",
            "The `Idempotency-Key` to send in place of a random one.",
        ),
        Parameter::own("timeout", "Duration? = null", "How long one attempt of this call may take."),
    ];
    let classes = [
        class("dev.novuagents", "ClientOptions", "a [Client]", &of_client(table)),
        class("dev.novuagents", "CallOptions", "one call", &call),
        class("dev.novuagents", "BridgeOptions", "a [Bridge]", &bridge),
        class("dev.novuagents.testing", "TestKitOptions", "a [TestKit]", &of_test_kit()),
    ];
    file("Options", &IMPORTS, &classes.join("\n\n"))
}

fn class(package: &str, class: &str, of: &str, options: &[Parameter]) -> String {
    let fields = Vec::from_iter(options.iter().map(field)).join("\n");
    let setters = options.iter().map(|option| setter(class, option));
    let given =
        String::from_iter(options.iter().map(|Parameter { name, .. }| format!("    {name} = {name},\n")));
    let build = format!("internal fun build() = {package}.{class}(\n{given})");
    format!(
        "{}class {class} internal constructor() {{\n{}\n}}",
        kdoc(&format!("The options of {of}. Each has a default."), &[]),
        members(&Vec::from_iter([fields].into_iter().chain(setters).chain([build]))),
    )
}

fn field(Parameter { name, declared, .. }: &Parameter) -> String {
    let declared = match name.as_str() {
        "handlerContext" => "CoroutineContext = HANDLER_THREADS".into(),
        _ => declared
            .replace("Middleware", "dev.novuagents.Middleware")
            .replace("TurnReport", "dev.novuagents.TurnReport"),
    };
    format!("private var {name}: {declared}")
}

fn setter(class: &str, option: &Parameter) -> String {
    let name = option.name.as_str();
    // Java's type, and what makes Kotlin's value of the argument `#`.
    let (ty, value) = match (name, option.ty()) {
        ("handlerContext", _) => return EXECUTOR.into(),
        ("bearerTokenProvider", _) => ("Supplier<String>", "{ runInterruptible(block = #::get) }"),
        ("waitUntil", _) => {
            ("Consumer<CompletableFuture<Void?>>", "{ turn -> #.accept(voidFuture(turn::join)) }")
        }
        ("onTurnEnd", _) => ("Consumer<TurnReport>", "{ report -> #.accept(TurnReport(report)) }"),
        ("middleware", _) => ("List<Middleware>", "#.map(Middleware::toKotlin)"),
        (_, "Duration?") => ("java.time.Duration?", "#?.toKotlinDuration()"),
        (_, "Region?") => ("String?", "#?.let(::Region)"),
        (_, "Platform?") => ("String?", "#?.let(::Platform)"),
        (_, "JsonElement?") => ("Map<String, *>?", "#?.let(JsonValues::of)"),
        (_, ty) => (ty, "#"),
    };
    let doc = option.doc.as_deref().unwrap_or_default().replace("a job", "a future");
    let value = value.replace('#', name);
    format!("{}fun {name}({name}: {ty}): {class} = apply {{\n    this.{name} = {value}\n}}", kdoc(&doc, &[]))
}
