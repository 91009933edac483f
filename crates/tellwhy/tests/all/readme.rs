//! The README's commands are run as they are written.

use crate::support::*;

#[test]
fn each_command_of_the_readme_works() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let tellwhy = Tellwhy::with_releases(&tellwhy_demo::Release::incident("v13"), 300);
    let commands = readme
        .lines()
        .filter_map(|line| line.trim_start_matches("$ ").strip_prefix("tellwhy "));
    let commands: Vec<Vec<_>> = commands
        .map(|line| line.split('#').next().unwrap().split_whitespace().collect())
        .collect();
    assert!(commands.len() >= 6);
    let mut servers = Vec::new();
    for command in commands {
        match command[0] {
            "serve" => servers.push(tellwhy.start(&command)),
            // It needs a model. The demo has one, and its own test runs this.
            "prove" => assert_says(&tellwhy.ok(&["prove", "--help"]), "--max-calls"),
            "gate" => assert_eq!(tellwhy.run(&command).code, 1),
            _ => assert!(!tellwhy.ok(&command).is_empty(), "{command:?}"),
        }
    }
}
