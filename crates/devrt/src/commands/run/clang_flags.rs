//! The flags that `devrt run` passes on to clang, typed as they would be for clang itself.

use std::ffi::{OsStr, OsString};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

/// Each is followed by a value, so `-s` takes in `-std=c++20`.
const LETTERS: [&str; 10] = ["O", "D", "U", "I", "L", "l", "W", "f", "m", "s"];

const HELP: &str = "More flags for clang, split as a shell would. These may also be given \
    directly: -O, -D, -U, -I, -L, -l, -W, -f, -m, -g and -std [default: -O2]";

/// In the order in which they were given.
pub struct ClangFlags(pub Vec<OsString>);

impl clap::Args for ClangFlags {
    fn augment_args(command: Command) -> Command {
        let passed_on = |id| Arg::new(id).action(ArgAction::Append).requires("sources");
        let letters = LETTERS.map(|letter| {
            passed_on(letter)
                .short(letter.chars().next())
                .value_parser(value_parser!(OsString))
                .hide(true)
        });
        let debug = passed_on("g")
            .short('g')
            .action(ArgAction::SetTrue)
            .hide(true);
        let words = |text: &str| shlex::split(text).ok_or("a quotation mark is not closed");
        let any = passed_on("cflags")
            .long("cflags")
            .value_name("FLAGS")
            .allow_hyphen_values(true)
            .value_parser(words)
            .help(HELP);
        command.args(letters).args([debug, any])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ClangFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let mut flags = Vec::new();
        for letter in LETTERS {
            let values = matches.get_many::<OsString>(letter).into_iter().flatten();
            let flag =
                |value: &OsString| ["-".as_ref(), letter.as_ref(), &**value].join(OsStr::new(""));
            flags.extend(places(letter).zip(values.map(flag)));
        }
        let lists = matches
            .get_many::<Vec<String>>("cflags")
            .into_iter()
            .flatten();
        for (place, words) in places("cflags").zip(lists) {
            flags.extend(words.iter().map(|word| (place, word.into())));
        }
        if matches.get_flag("g") {
            flags.push((0, "-g".into()));
        }
        flags.sort_by_key(|(place, _)| *place);
        Ok(Self(flags.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
