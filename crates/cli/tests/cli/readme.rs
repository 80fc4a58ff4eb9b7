use crate::support::*;

#[test]
fn every_command_on_the_examples_runs() {
    let (folder, readme) =
        (Folder::new(), std::fs::read_to_string(repository().join("README.md")).unwrap());
    let commands = readme
        .split("```sh")
        .skip(1)
        .flat_map(|rest| rest.lines().take_while(|line| *line != "```"))
        .filter_map(|line| {
            line.strip_prefix("embedsim ").or(line.strip_prefix("cargo run --release -- "))
        });
    let commands: Vec<_> = commands.collect();
    assert!(commands.len() >= 5);
    for line in commands {
        folder.run(line.split('#').next().unwrap());
    }
}
