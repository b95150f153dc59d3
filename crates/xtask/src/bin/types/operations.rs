//! The signatures of the boundary's operations, for TypeScript and for Python.

use std::collections::BTreeMap;

use toolspan::Language;
use toolspan_boundary::{Operation, Parameter, Type, operations};

/// The handles and records that the operations name, each with its fields.
fn named_types() -> BTreeMap<&'static str, &'static [&'static str]> {
    let mut named = BTreeMap::new();
    for operation in operations(false) {
        for mut used in
            operation.parameters.iter().map(|parameter| parameter.takes).chain([operation.returns])
        {
            while let Type::Optional(inner) | Type::List(inner) = used {
                used = *inner;
            }
            match used {
                Type::Handle(name) => named.insert(name, [].as_slice()),
                Type::Record { name, fields } => named.insert(name, fields),
                _ => None,
            };
        }
    }
    named
}

pub fn typescript() -> String {
    let mut text = String::from(
        "// What the wasm and the addon offer. Generated from bindings/boundary by `make types`; do not edit.\n\n\
         export interface StepRecord {\n  json: string;\n  body?: Uint8Array<ArrayBuffer> | undefined;\n  \
         payload: unknown;\n  mustFinish: boolean;\n}\n",
    );
    for (name, fields) in named_types() {
        let members: String = match fields {
            [] => format!("  readonly handleOf: {name:?};\n"),
            _ => fields.iter().map(|field| format!("  {field}?: string | undefined;\n")).collect(),
        };
        text += &format!("\nexport interface {name} {{\n{members}}}\n");
    }
    text + "\nexport interface Operations {\n"
        + &operations(false).map(typescript_method).collect::<String>()
        + "}\n"
}

fn typescript_method(operation: &Operation) -> String {
    let spell = |name| Language::JavaScript.spell(name);
    let parameter = |Parameter { name, takes }: &Parameter| {
        let or_undefined = if matches!(takes, Type::Optional(_)) { " | undefined" } else { "" };
        format!("{}: {}{or_undefined}", spell(name), typescript_type(*takes))
    };
    let parameters = operation.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
    let comment =
        if operation.about.is_empty() { String::new() } else { format!("  /**{} */\n", operation.about) };
    format!("{comment}  {}({parameters}): {};\n", spell(operation.name), typescript_type(operation.returns))
}

fn typescript_type(crossing: Type) -> String {
    match crossing {
        Type::None => "void".into(),
        Type::Bool => "boolean".into(),
        Type::Integer | Type::Float => "number".into(),
        Type::Text => "string".into(),
        Type::Bytes => "Uint8Array".into(),
        Type::Content => "string | Uint8Array".into(),
        Type::Handle(name) | Type::Record { name, .. } => name.into(),
        Type::Optional(inner) => format!("{} | null", typescript_type(*inner)),
        Type::List(item) => format!("readonly {}[]", typescript_type(*item)),
        Type::Step => "StepRecord".into(),
    }
}

/// The end of `_core.pyi`. What stands before it is the Python binding's own, and is written by hand.
pub fn python(stub: &str) -> String {
    const NOTICE: &str = "# The rest is generated from bindings/boundary by `make types`; do not edit.\n";
    let mut text = stub.split(NOTICE).next().unwrap_or_default().to_owned() + NOTICE;
    for (name, fields) in named_types() {
        text += &match fields {
            [] => format!("\n@type_check_only\nclass {name}: ...\n"),
            _ => {
                let members: String =
                    fields.iter().map(|field| format!("    {field}: str | None\n")).collect();
                format!("\n@type_check_only\nclass {name}(TypedDict, total=False):\n{members}")
            }
        };
    }
    text + "\n" + &operations(false).map(python_function).collect::<String>()
}

fn python_function(Operation { name, about, parameters, returns, .. }: &Operation) -> String {
    let parameter = |Parameter { name, takes }: &Parameter| format!("{name}: {}, ", python_type(*takes));
    let parameters: String = parameters.iter().map(parameter).collect();
    let body =
        if about.is_empty() { " ...".to_owned() } else { format!("\n    \"\"\"{}\"\"\"\n", about.trim()) };
    let slash = if parameters.is_empty() { "" } else { "/" };
    format!("def {name}({parameters}{slash}) -> {}:{body}\n", python_type(*returns))
}

fn python_type(crossing: Type) -> String {
    match crossing {
        Type::None => "None".into(),
        Type::Bool => "bool".into(),
        Type::Integer => "int".into(),
        Type::Float => "float".into(),
        Type::Text => "str".into(),
        Type::Bytes => "bytes".into(),
        Type::Content => "str | bytes".into(),
        Type::Handle(name) | Type::Record { name, .. } => name.into(),
        Type::Optional(inner) => format!("{} | None", python_type(*inner)),
        Type::List(item) => format!("list[{}]", python_type(*item)),
        Type::Step => "Step".into(),
    }
}
