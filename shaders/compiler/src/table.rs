//! The table of programs, `wgsl/programs.txt`.

use anyhow::{Result, bail};

/// One line of the table.
pub(crate) struct Program<'a> {
    pub(crate) name: &'a str,
    pub(crate) module: &'a str,
    pub(crate) entry_point: &'a str,
    pub(crate) flags: Vec<&'a str>,
}

/// The table's programs, sorted by name.
pub(crate) fn parse(table: &str) -> Result<Vec<Program<'_>>> {
    let mut programs: Vec<Program<'_>> = Vec::new();
    for (number, line) in (1..).zip(table.lines()) {
        let code = line.split_once('#').map_or(line, |(code, _)| code);
        match code.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [name, ..] if programs.iter().any(|program| program.name == name) => {
                bail!("line {number}: `{name}` is already listed");
            }
            [name, module, entry_point, ref flags @ ..] => {
                programs.push(Program { name, module, entry_point, flags: flags.to_vec() });
            }
            _ => bail!("line {number}: expected NAME MODULE ENTRY_POINT"),
        }
    }
    programs.sort_by_key(|program| program.name);
    Ok(programs)
}
