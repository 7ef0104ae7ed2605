//! Grids, sets of cells and positions.

use std::collections::BTreeSet;

use gridseek::{BitGrid, Dir, Grid, GridError, MAX_SIDE, Offset, Pos};

use crate::{for_seeds, random_pos, random_size};

fn grid(text: &str) -> Grid<char> {
    text.parse().unwrap()
}

#[test]
fn building_checks_sizes() {
    assert_eq!(Grid::from_rows(["ab".chars(), "cd".chars()]), Ok(grid("ab\ncd")));
    assert_eq!(
        Grid::from_rows([vec![1, 2], vec![3]]),
        Err(GridError::Ragged { row: 1, found: 1, expected: 2 })
    );
    assert_eq!(Grid::from_vec(2, 2, vec![1]), Err(GridError::CellCount { found: 1, expected: 4 }));
    for (rows, cols) in [(usize::MAX, 2), (1 << 16, 1 << 15), (0, MAX_SIDE + 1)] {
        assert_eq!(Grid::try_from_fn(rows, cols, |_| 0), Err(GridError::TooLarge { rows, cols }));
        assert_eq!(BitGrid::try_new(rows, cols), Err(GridError::TooLarge { rows, cols }));
    }
    assert!(grid("a").pad(usize::MAX, ' ').is_err());
    assert!(
        grid("a").crop(Pos::new(-1, 0), 1, 1).is_err()
            && grid("a").crop(Pos::new(0, 0), 1, usize::MAX).is_err()
    );
}

#[test]
fn plain_text_keeps_spaces_and_blames_the_odd_row() {
    assert_eq!(grid("\u{feff}\r\n a\r\n  \r\n\r\n").cells(), [' ', 'a', ' ', ' ']);
    assert_eq!(grid("é→\nab").to_string(), "é→\nab");
    let line = |text: &str| text.parse::<Grid<char>>().unwrap_err().line();
    assert_eq!([line("a\nbb\ncc"), line("\naa\n\ncc"), line("\n")], [Some(1), Some(3), None]);
    assert_eq!(Grid::parse_padded("a\n\nccc", '_'), Ok(grid("a__\n___\nccc")));
    let error = Grid::parse_chars("12\n3x", |c| c.to_digit(10)).unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(2), Some(2)));
    for (text, column) in [("1 2\n 3  x", 5), ("1 2\n3 4 5\n6 7", 5)] {
        let error = Grid::parse_tokens(text, |word| word.parse::<u8>().ok()).unwrap_err();
        assert_eq!((error.line(), error.column()), (Some(2), Some(column)));
    }
}

#[test]
fn access_never_reads_another_row() {
    let grid = grid("ab\ncd");
    for pos in
        [Pos::new(0, 2), Pos::new(1, -1), Pos::new(i32::MIN, 0), Pos::new(i32::MAX, i32::MAX)]
    {
        assert_eq!((grid.get(pos), grid.slot(pos).index()), (None, None));
        assert!(std::panic::catch_unwind(|| grid[pos]).is_err());
        assert!(grid.contains(grid.wrap(pos)));
    }
    assert_eq!(grid.wrap(Pos::new(-1, 2)), Pos::new(1, 0));
}

#[test]
fn iteration_neighbours_and_rays() {
    let mut grid = grid("abc\ndef");
    let cells = |positions: &mut dyn Iterator<Item = Pos>| {
        positions.map(|pos| grid[pos]).collect::<String>()
    };
    assert_eq!(cells(&mut grid.positions()), "abcdef");
    assert_eq!(
        cells(
            &mut [grid.top_left(), grid.top_right(), grid.bottom_left(), grid.bottom_right()]
                .into_iter()
        ),
        "acdf"
    );
    assert_eq!(cells(&mut grid.neighbours4(Pos::new(0, 1))), "cea");
    assert_eq!(cells(&mut grid.neighbours8(Pos::new(1, 0))), "aeb");
    assert_eq!(cells(&mut grid.ray(Pos::new(0, 0), Dir::Right)), "bc");
    assert_eq!(cells(&mut grid.ray(Pos::new(0, 0), Offset::STAY)), "");
    assert_eq!(grid.iter_cols().map(String::from_iter).collect::<Vec<_>>(), ["ad", "be", "cf"]);
    grid.iter_mut().filter(|(pos, _)| pos.row == pos.col).for_each(|(_, cell)| *cell = 'x');
    grid.col_mut(2).for_each(|cell| *cell = 'y');
    grid.swap((0, 1), Pos::new(1, 0));
    assert_eq!(grid.to_string(), "xdy\nbxy");
    assert_eq!(grid.find_all(&'x').collect::<Vec<_>>(), [Pos::new(0, 0), Pos::new(1, 1)]);
}

#[test]
fn reshaping_agrees_with_index_arithmetic() {
    for_seeds(300, |rng| {
        let (rows, cols) =
            if rng.u8(..8) == 0 { (rng.usize(..2), rng.usize(..3)) } else { random_size(rng) };
        let old = Grid::from_fn(rows, cols, |_| rng.u32(..));
        let (bottom, right) = (rows as i32 - 1, cols as i32 - 1);
        let check =
            |change: fn(&mut Grid<u32>), (rows, cols), source: &dyn Fn(i32, i32) -> (i32, i32)| {
                let mut new = old.clone();
                change(&mut new);
                assert_eq!(
                    new,
                    Grid::from_fn(rows, cols, |pos| source(pos.row, pos.col))
                        .map(|&(row, col)| old[Pos::new(row, col)])
                );
            };
        check(Grid::transpose, (cols, rows), &|row, col| (col, row));
        type Turn<T> = fn(&mut Grid<T>);
        let turns: [(Turn<u8>, Turn<u32>); 2] =
            [(Grid::transpose, Grid::transpose), (Grid::rotate_right, Grid::rotate_right)];
        for (turn_bytes, turn_words) in turns {
            let (mut bytes, mut words) = (old.map(|&cell| cell as u8), old.clone());
            turn_bytes(&mut bytes);
            turn_words(&mut words);
            assert_eq!(bytes, words.map(|&cell| cell as u8));
        }
        check(Grid::rotate_right, (cols, rows), &|row, col| (bottom - col, row));
        check(Grid::rotate_left, (cols, rows), &|row, col| (col, right - row));
        check(Grid::rotate_half, (rows, cols), &|row, col| (bottom - row, right - col));
        check(Grid::flip_up_down, (rows, cols), &|row, col| (bottom - row, col));
        check(Grid::flip_left_right, (rows, cols), &|row, col| (row, right - col));
        assert_eq!(old.pad(2, 0).unwrap().crop(Pos::new(2, 2), rows, cols).as_ref(), Ok(&old));
        assert!(old.iter().all(|(pos, cell)| old.find(cell) == Some(pos)));

        let (mut new, row, col) = (old.clone(), rng.usize(..=rows), rng.usize(..=cols));
        new.insert_row(row, 0..cols as u32).unwrap();
        assert!(new.insert_col(col, 0..rows as u32).is_err());
        new.insert_col(col, 0..=rows as u32).unwrap();
        assert!(new.col(col).copied().eq(0..=rows as u32));
        assert_eq!(new.remove_col(col), Some(Vec::from_iter(0..=rows as u32)));
        assert_eq!(new.remove_row(row), Some(Vec::from_iter(0..cols as u32)));
        assert_eq!((new.remove_row(rows), new.remove_col(cols), new), (None, None, old));
    });
}

#[test]
fn bit_grids_agree_with_sets() {
    for_seeds(400, |rng| {
        let ((rows, cols), share) = (random_size(rng), crate::pick(rng, &[2, 50, 128]));
        let [a, b] = [(); 2].map(|()| Grid::from_fn(rows, cols, |_| rng.u8(..) < share));
        let (bits, set) = (a.mask(|&cell| cell), a.find_all(&true).collect::<BTreeSet<_>>());
        assert!(bits.iter().eq(set.iter().copied()));
        assert_eq!(
            (&bits, bits.len(), bits.to_grid()),
            (&BitGrid::from_fn(rows, cols, |pos| a[pos]), set.len(), a.clone())
        );
        assert_eq!(!bits.clone(), a.mask(|&cell| !cell));
        let (other, mut results) = (b.mask(|&cell| cell), [(); 4].map(|()| bits.clone()));
        results[0] |= &other;
        results[1] &= &other;
        results[2] ^= &other;
        results[3] -= &other;
        for pos in a.positions() {
            assert_eq!(
                results.each_ref().map(|set| set.contains(pos)),
                [a[pos] | b[pos], a[pos] & b[pos], a[pos] ^ b[pos], a[pos] & !b[pos]]
            );
        }
        let from = random_pos(rng, rows, cols);
        assert_eq!(bits.slot(from), a.slot(from));
        for dir in Dir::ALL {
            assert_eq!(bits.first_along(from, dir), a.ray(from, dir).find(|pos| a[pos]));
        }
    });
}

#[test]
fn positions_at_the_ends_of_i32() {
    let (low, high) = (Pos::new(i32::MIN, i32::MIN), Pos::new(i32::MAX, i32::MAX));
    assert_eq!((high + Dir::Down.offset(), low + (low - high)), (high, low));
    assert_eq!((high + Dir::Down + Dir::Right, low + Dir::Up + Dir::Left), (low, high));
    assert_eq!(
        (low.manhattan(high), low.chebyshev(high)),
        (2 * u64::from(u32::MAX), u32::MAX.into())
    );
    assert_eq!((-(low - high), (low - high).turn_left().row), (high - low, i32::MAX));
    let ends = [i32::MIN, -1, 0, 1, i32::MAX];
    let in_order = ends.map(|row| ends.map(|col| Pos::new(row, col)));
    assert!(in_order.as_flattened().is_sorted_by(|before, after| before < after));
    let leap = Offset::new(i32::MAX, i32::MAX);
    assert!(grid("ab\ncd").ray(Pos::new(1, 1) - leap, leap).eq([Pos::new(1, 1)]));
    assert_eq!(grid("a").neighbours8(high).chain(grid("a").ray(low, low - high)).count(), 0);
}

#[test]
fn turns_agree() {
    for dir in Dir::ALL {
        assert_eq!(
            (dir.turn_right().offset(), dir.turn_left().offset()),
            (dir.offset().turn_right(), dir.offset().turn_left())
        );
        assert_eq!(dir.opposite().offset() + dir, Offset::STAY);
        assert_eq!(dir.to_string().chars().next().and_then(Dir::from_char), Some(dir));
    }
}
