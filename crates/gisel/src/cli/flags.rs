//! LLVM's tools take a long flag after one dash or two.

use std::ffi::OsString;

/// Gives a second dash to each argument that is one of the subcommand's long flags.
pub fn accept_single_dashes(command: &clap::Command, arguments: &mut [OsString]) {
    let Some(subcommand) = arguments.get(1).and_then(|name| command.find_subcommand(name)) else { return };
    // What follows such a subcommand's own flags belongs to another program.
    let passes_on = subcommand.get_positionals().any(clap::Arg::is_trailing_var_arg_set);
    let flags = subcommand
        .get_arguments()
        .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
    let names: Vec<&str> = flags.chain(["help", "version"]).collect();
    for argument in arguments.iter_mut().skip(2).take_while(|argument| *argument != "--") {
        let Some(flag) = argument.as_encoded_bytes().strip_prefix(b"-") else {
            if passes_on {
                return;
            }
            continue;
        };
        let name = flag.split(|&byte| byte == b'=').next().unwrap_or(flag);
        if names.iter().any(|known| known.as_bytes() == name) {
            *argument = OsString::from_iter(["-".as_ref(), argument.as_os_str()]);
        }
    }
}
