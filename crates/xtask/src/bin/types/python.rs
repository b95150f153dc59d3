use crate::shape::{Body, Declaration, Direction, Field, Shape};

const IMPORTS: &str = "from collections.abc import Mapping, Sequence\nfrom os import PathLike\nfrom typing import Any, Literal, NamedTuple, TypeAlias, TypedDict\n";

pub fn write(notice: &str, declarations: &[Declaration]) -> String {
    let head = format!("\"\"\"{notice}\"\"\"\n\nfrom __future__ import annotations\n\n{IMPORTS}");
    declarations.iter().fold(head, |text, declaration| text + &declare(declaration))
}

fn declare(Declaration { name, about, direction, body }: &Declaration) -> String {
    let field = |Field { name, about, shape }: &Field| {
        format!("    {name}: {}\n    \"\"\"{about} \"\"\"\n", spell(shape)).replace(". \"\"\"", ".\"\"\"")
    };
    let base = match direction {
        Direction::In => "TypedDict, total=False",
        Direction::Out => "NamedTuple",
        Direction::Plain => "TypedDict",
    };
    match body {
        Body::Record(fields) => format!(
            "\n\nclass {name}({base}):\n    \"\"\"{about}\"\"\"\n\n{}",
            fields.iter().map(field).collect::<String>()
        ),
        Body::Alias(shape @ (Shape::Literals(_) | Shape::FieldNames(_))) => {
            format!("\n\n{name}: TypeAlias = {}\n\"\"\"{about}\"\"\"\n", spell(shape))
        }
        // In quotes, since it may name a type that is declared further down.
        Body::Alias(shape) => format!("\n\n{name}: TypeAlias = '{}'\n\"\"\"{about}\"\"\"\n", spell(shape)),
    }
}

fn spell(shape: &Shape) -> String {
    match shape {
        Shape::Any => "Any".to_owned(),
        Shape::Simple(name) => {
            let names = [("string", "str"), ("integer", "int"), ("number", "float"), ("boolean", "bool")];
            names.iter().find(|(json, _)| json == name).map_or("None", |(_, python)| python).to_owned()
        }
        Shape::Address => "str | PathLike[str]".to_owned(),
        Shape::Named(name) => name.clone(),
        Shape::Literals(values) => format!("Literal[{}]", values.join(", ")),
        Shape::FieldNames(names) => format!("Literal{names:?}"),
        Shape::List(item) => format!("Sequence[{}]", spell(item)),
        Shape::Map(value) => format!("Mapping[str, {}]", spell(value)),
        Shape::Union(shapes) => shapes.iter().map(spell).collect::<Vec<_>>().join(" | "),
    }
}
