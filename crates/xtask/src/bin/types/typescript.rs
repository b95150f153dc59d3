use toolspan::Language;

use crate::shape::{Body, Declaration, Direction, Field, Shape};

pub fn write(notice: &str, declarations: &[Declaration]) -> String {
    declarations.iter().fold(format!("// {notice}\n"), |text, declaration| text + &declare(declaration))
}

fn declare(Declaration { name, about, direction, body }: &Declaration) -> String {
    let field = |Field { name, about, shape }: &Field| {
        let (name, shape) = (Language::JavaScript.spell(name), spell(shape));
        let line = match direction {
            Direction::In => format!("{name}?: {shape} | undefined"),
            Direction::Out => format!("readonly {name}: {shape}"),
            Direction::Plain => format!("{name}: {shape}"),
        };
        format!("  /** {} */\n  {line};\n", about.replace("*/", "*\\/"))
    };
    match body {
        Body::Record(fields) => format!(
            "\n/** {about} */\nexport interface {name} {{\n{}}}\n",
            fields.iter().map(field).collect::<String>()
        ),
        Body::Alias(shape) => format!("\n/** {about} */\nexport type {name} = {};\n", spell(shape)),
    }
}

fn spell(shape: &Shape) -> String {
    match shape {
        Shape::Any => "unknown".to_owned(),
        Shape::Simple(name) if name == "integer" => "number".to_owned(),
        Shape::Simple(name) | Shape::Named(name) => name.clone(),
        Shape::Address => "string | URL".to_owned(),
        Shape::Literals(values) => values.join(" | "),
        Shape::FieldNames(names) => names
            .iter()
            .map(|name| format!("{:?}", toolspan::Language::JavaScript.spell(name)))
            .collect::<Vec<_>>()
            .join(" | "),
        Shape::List(item) => format!("readonly {}[]", spell(item)),
        Shape::Map(value) => format!("{{ readonly [key: string]: {} }}", spell(value)),
        Shape::Union(shapes) => shapes.iter().map(spell).collect::<Vec<_>>().join(" | "),
    }
}
