//! Boards as people paste them.

use gridseek::puzzles::marble::Board;
use gridseek::puzzles::moving_maze::Maze;

use crate::{for_seeds, pick};

const BOARD: &str = "#####\n#.RB#\n#O..#\n#####\n";
const MAZE: &str = "..#..\n#....\n...#.\n.....\n";

fn forms(clean: &str) -> Vec<String> {
    let spaced = |gap: &str| clean.chars().map(|cell| format!("{cell}{gap}")).collect::<String>();
    let mut forms = vec![
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.trim_end().into(),
        format!("\n \n{}\n\n", clean.replace('\n', "\n\n")),
        format!("    {}", clean.replace('\n', "  \n    ")),
        spaced(" "),
        spaced("\t"),
        spaced("\u{a0}"),
        clean.to_lowercase(),
        format!("Example input 1\n{clean}"),
        format!("예제 1\n{clean}"),
        format!("#####\n4 5\n{clean}"),
        format!("Board\n\n4 5\n{clean}"),
    ];
    forms.extend(
        ["4 5", "04 05", "4x5", "4 X 5", "4,5", " 4, 5 ", "4\t5", "\u{feff}4 5\r"]
            .map(|size| format!("{size}\n{clean}")),
    );
    forms
}

#[test]
fn every_pasted_form_reads_as_the_clean_board() {
    for form in forms(BOARD) {
        assert_eq!(form.parse::<Board>(), BOARD.parse(), "{form:?}");
    }
    for form in forms(MAZE) {
        assert_eq!(form.parse::<Maze>(), MAZE.parse(), "{form:?}");
    }
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let cases = [
        ("", "the input is empty: it holds no rows"),
        (" \n\u{a0}\n", "the input is empty: it holds no rows"),
        (
            "\n####\n#RB0\n####",
            "line 3, column 4: unexpected '0'; a marble board holds only # . O R B",
        ),
        ("é R B O", "line 1, column 1: unexpected 'é'; a marble board holds only # . O R B"),
        ("###\nRB.O\n####", "line 1, column 4: the row is too short: 3 cells, expected 4"),
        ("####\n R B O . .\n####", "line 2, column 10: the row is too long: 5 cells, expected 4"),
        ("2 3\nRBO\n....\n", "line 3, column 4: the row is too long: 4 cells, expected 3"),
        (
            "3 3\nRBO\n...\n",
            "line 1: the size line says 3 3, but the board has 2 rows and 3 columns",
        ),
        (
            "2x4\nRBO\n...\n",
            "line 1: the size line says 2x4, but the board has 2 rows and 3 columns",
        ),
        (
            "1 99999999999999999999\nRBO",
            "line 1: the size line says 1 99999999999999999999, but the board has 1 rows and 3 columns",
        ),
        ("3 3\n", "line 1: the size line says 3 3, but the board has 0 rows and 0 columns"),
        ("B.O", "the board has no red marble 'R'"),
        ("R.O", "the board has no blue marble 'B'"),
        ("R.B", "the board has no hole 'O'"),
        ("RBO\n. . r", "line 2, column 5: a second red marble 'R'; the first is on line 1"),
        ("xxx\nRBO", "line 1, column 1: unexpected 'x'; a marble board holds only # . O R B"),
        ("#x##\nRBO\n...", "line 1, column 2: unexpected 'x'; a marble board holds only # . O R B"),
    ];
    for (text, message) in cases {
        assert_eq!(text.parse::<Board>().unwrap_err().to_string(), message);
    }
    assert_eq!(
        "..\n\n #.".parse::<Maze>().unwrap_err().to_string(),
        "line 3, column 2: a wall stands on the start cell, at the bottom left"
    );
}

#[test]
fn the_fast_reader_agrees_with_the_general_one_on_damaged_text() {
    for_seeds(30_000, |rng| {
        let clean = pick(rng, &[BOARD, MAZE]);
        let (more, size) = (pick(rng, &[0, 0, 6, 7, 17, 18]), rng.bool());
        let rows = ".....\n".repeat(more) + clean;
        let mut text: Vec<char> =
            if size { format!("{} 5\n{rows}", 4 + more) } else { rows }.chars().collect();
        for _ in 0..rng.u8(..3) {
            let (at, symbol) = (
                rng.usize(..text.len()),
                pick(rng, &['#', '.', 'R', 'B', 'O', '\n', ' ', '1', '\0', 'é']),
            );
            match rng.u8(..3) {
                0 => text[at] = symbol,
                1 => text.insert(at, symbol),
                _ => _ = text.remove(at),
            }
        }
        // A byte-order mark changes nothing, but only the general reader takes it.
        let text = String::from_iter(text);
        assert_eq!(text.parse::<Board>(), format!("\u{feff}{text}").parse());
        assert_eq!(text.parse::<Maze>(), format!("\u{feff}{text}").parse());
    });
}

#[test]
fn a_size_line_is_told_from_a_row_of_digits() {
    let read =
        |text| gridseek::Legend::new("a map", "1234").read(text).map(|grid| grid.to_string());
    assert_eq!(read("2 2\n12\n34").unwrap(), "12\n34");
    assert_eq!(read("1 3\n1 2 3").unwrap(), "123");
    assert_eq!(read("2 2\n1 2\n3 4").unwrap(), "22\n12\n34");
    assert_eq!("0 0".parse::<Maze>().unwrap_err().kind(), &gridseek::ParseErrorKind::Empty);
}
