//! make's limit on how many things run at once.

use jobserver::{Acquired, Client, FromEnvErrorKind};

pub enum Jobserver {
    Absent,
    /// make has one, and did not pass it to this command.
    Withheld,
    Present(Client),
}

impl Jobserver {
    pub fn from_environment() -> Jobserver {
        // SAFETY: this process has opened no file yet, so the descriptors that the environment names are make's.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => Jobserver::Present(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                Jobserver::Absent
            }
            Err(_) => Jobserver::Withheld,
        }
    }

    /// How many threads may run now, and the tokens to hold while they do.
    pub fn threads(&self) -> (usize, Vec<Acquired>) {
        let Jobserver::Present(client) = self else { return (matches!(self, Jobserver::Withheld).into(), Vec::new()) };
        let spare_cores = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        let tokens: Vec<_> = std::iter::from_fn(|| client.try_acquire().ok().flatten()).take(spare_cores).collect();
        (1 + tokens.len(), tokens)
    }
}
