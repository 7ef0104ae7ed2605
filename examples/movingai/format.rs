//! The map and scenario files of the Moving AI benchmarks (Sturtevant, 2012).

use anyhow::{Context, Result, bail, ensure};
use gridseek::{Grid, Legend, Pos};

/// Reads a heading that ends in the line `map`, and then the rows. `true` is an open cell.
pub fn parse_map(text: &str) -> Result<Grid<bool>> {
    let lines = || text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let heading =
        1 + lines().position(|line| line == "map").context("no line `map` ends the heading")?;
    // Blank lines stand in for the heading, so that errors name the right line.
    let rows = "\n".repeat(heading) + &lines().skip(heading).collect::<Vec<_>>().join("\n");
    let grid = Legend::new("a map", ".GS@OTW").read(&rows)?;
    for (name, found) in [("height", grid.rows()), ("width", grid.cols())] {
        let stated = lines()
            .take(heading)
            .find_map(|line| line.strip_prefix(name))
            .with_context(|| format!("the heading gives no {name}"))?;
        ensure!(
            stated.trim().parse() == Ok(found),
            "the heading gives the {name} as{stated}, but it is {found}"
        );
    }
    Ok(grid.map(|cell| matches!(cell, '.' | 'G' | 'S')))
}

/// Reads a start and a goal from each line after the `version` line.
pub fn parse_queries(text: &str) -> Result<Vec<(usize, Pos, Pos)>> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let query = |(number, line): (usize, &str)| {
        // Counted from the end, because the map's name may hold spaces.
        let fields: Option<Vec<i32>> =
            line.split_whitespace().rev().skip(1).take(6).map(|field| field.parse().ok()).collect();
        let Some(&[goal_y, goal_x, y, x, _, _]) = fields.as_deref() else {
            bail!(
                "line {number}: expected bucket, map, width, height, start x and y, goal x and y, and length"
            );
        };
        Ok((number, Pos::new(y, x), Pos::new(goal_y, goal_x)))
    };
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with("version")).map(query).collect()
}
