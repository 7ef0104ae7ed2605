//! Pictures.

use gridseek::puzzles::{marble, moving_maze};
use gridseek::render::{Colour, Scene, Style};
use gridseek::{Grid, Pos};

fn floor(rows: usize, cols: usize) -> Scene {
    Scene::new(&Grid::new(rows, cols, ()), |()| Style::blank('.'))
}

#[test]
fn both_puzzles_play_out_as_text() {
    let board: marble::Board = "B#R\n#O.".parse().unwrap();
    let text = board.scene(marble::solve(&board).unwrap().as_ref()).to_string();
    assert_eq!(text, "start\nB#R\n#O.\n\ntilt 1: D\nB#.\n#OR\n\ntilt 2: L\nB#.\n#R.");
    let maze: moving_maze::Maze = ".#\n..".parse().unwrap();
    let text = maze.scene(moving_maze::solve(&maze).unwrap().as_ref()).to_string();
    assert_eq!(text, "start\n.#\n@.\n\nsecond 1: U\n@.\n.#\n\nsecond 2: R\n.@\n..");
}

#[test]
fn pieces_come_and_go() {
    let frames = [vec![0], vec![0, 2, 2], vec![1, 9], vec![]];
    let scene = floor(1, 3).pieces(frames, |cols| {
        cols.into_iter().map(|col| (Pos::new(0, col), Style::disc('o', Colour::RED)))
    });
    assert_eq!(scene.frames().collect::<Vec<_>>(), ["o..", "o.o", ".o.", "..."]);
    assert!(scene.coloured(true).to_string().starts_with("\x1b[38;2;224;62;54mo\x1b[0m..\n"));
}

#[test]
fn the_text_of_users_stays_text() {
    let nasty = "</text><script>\"'&\u{0}\u{1b}\u{ffff}]]>";
    let cells = Grid::from_rows([nasty.chars()]).unwrap();
    let scene = Scene::new(&cells, |&glyph| Style::letter(glyph, Colour::RED))
        .title(nasty)
        .captions([nasty]);
    let svg = scene.svg();
    assert!(svg.contains("&#60;/text&#62;&#60;script&#62;&#34;&#39;&#38;"));
    assert!(
        !svg.contains("<script")
            && !svg.contains("]]>")
            && !svg.contains(['\0', '\x1b', '\u{ffff}'])
    );
    assert_eq!(svg.matches("<text").count(), svg.matches("</text>").count());
    assert!(!scene.to_string().contains('\x1b'));
}

#[test]
fn file_size_follows_what_changes() {
    let size = |frames: i32| {
        let walls = (0..100).map(|n| Pos::new(n, n * 7 % 100));
        let still = (0..50).map(|n| (Pos::new(n, 0), Style::disc('o', Colour::BLUE)));
        let scene = floor(100, 100).layer(
            walls,
            Style::square('#', Colour::SLATE),
            (0..frames).map(|frame| gridseek::Dir::Down * frame),
        );
        scene
            .pieces(0..frames, |frame| {
                still.clone().chain([(Pos::new(99, frame), Style::disc('@', Colour::RED))])
            })
            .svg()
            .len()
    };
    // One piece moves in each frame. The others, and the walls at their steady speed, add nothing.
    assert!(size(1000) < size(10) + 1000 * 50);
}

#[test]
fn odd_scenes_still_draw() {
    let far = [Pos::new(i32::MIN, i32::MAX), Pos::new(i32::MAX, i32::MIN)];
    let scene = floor(0, 0)
        .route(&far)
        .route(&[])
        .pieces(far, |pos| [(pos, Style::disc('o', Colour::RED))]);
    assert!(scene.svg().ends_with("</svg>\n") && scene.to_string().trim().is_empty());
    let values = Grid::from_rows([[f64::MIN, f64::NAN, 0.0, f64::MAX]]).unwrap();
    assert_eq!(Scene::heat_map(&values, |&value| Some(value)).to_string(), "0#59");
}
