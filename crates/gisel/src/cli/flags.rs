//! LLVM's tools take a long flag after one dash or two.

use std::ffi::OsString;

/// Gives a second dash to each argument that is one of the subcommand's long flags.
pub fn accept_single_dashes(command: &clap::Command, arguments: &mut [OsString]) {
    let Some(subcommand) = arguments.get(1).and_then(|name| command.find_subcommand(name)) else { return };
    // What follows such a subcommand's own flags belongs to another program.
    let passes_on = subcommand.get_positionals().any(clap::Arg::is_trailing_var_arg_set);
    let mut awaits_value = false;
    for argument in arguments.iter_mut().skip(2).take_while(|argument| *argument != "--") {
        let is_value = std::mem::take(&mut awaits_value);
        let text = argument.to_string_lossy();
        let Some(flag) = text.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
            if passes_on && !is_value {
                return;
            }
            continue;
        };
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let bare = name.strip_prefix('-').unwrap_or(name);
        let long = subcommand.get_arguments().find(|known| has_long_name(known, bare));
        let short = || subcommand.get_arguments().find(|known| known.get_short().into_iter().eq(flag.chars()));
        awaits_value = value.is_none() && long.or_else(short).is_some_and(|known| known.get_action().takes_values());
        if bare == name && (long.is_some() || name == "help" || name == "version") {
            *argument = OsString::from_iter(["-".as_ref(), argument.as_os_str()]);
        }
    }
}

fn has_long_name(flag: &clap::Arg, name: &str) -> bool {
    flag.get_long() == Some(name) || flag.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
}
