//! Rows as a table on a terminal, and as lines with tabs elsewhere.

use comfy_table::presets::NOTHING;
use comfy_table::{Attribute, Cell, Color, ContentArrangement, Table};

use super::{is_terminal, one_line, print_bytes};
use crate::error::Result;

/// Some terminals, such as a serial line's, state a width of 0.
const USUAL_WIDTH: u16 = 80;

pub fn print_table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [impl AsRef<str>; COLUMNS]>,
) -> Result<()> {
    let rows = rows.into_iter().map(|row| row.map(|cell| one_line(cell.as_ref())));
    if !is_terminal() {
        return print_bytes(rows.map(|row| row.join("\t") + "\n").collect::<String>());
    }
    let mut table = Table::new();
    table.load_style(NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(table.width().filter(|width| *width > 0).unwrap_or(USUAL_WIDTH));
    if !super::has_color() {
        table.force_no_tty();
    }
    table.style_text_only();
    table.set_header(headings.map(|heading| Cell::new(heading).add_attribute(Attribute::Bold)));
    for row in rows {
        let mut cells = row.map(Cell::new_owned).into_iter();
        let name = cells.next().map(|name| name.fg(Color::DarkCyan));
        table.add_row(name.into_iter().chain(cells).collect::<Vec<_>>());
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    print_bytes(table.trim_fmt() + "\n")
}
