//! Carries messages over standard input and output, with a limit on their size.

use std::io::{self, BufRead, Read};
use std::thread;

use lsp_server::{Connection, Message};

use crate::ServerResult;

const MAX_HEADER_BYTES: u64 = 1 << 10;
const MAX_CONTENT_BYTES: u64 = 64 << 20;

/// Returns the next message, or `None` at the end of `input`. `Message::read` alone would allocate
/// whatever length the header states.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let (mut header, mut limited) = (String::new(), input.take(MAX_HEADER_BYTES));
    while !header.ends_with("\r\n\r\n") && limited.read_line(&mut header)? > 0 {}
    let mut numbers = header.lines().filter_map(|line| line.split_once(": ")?.1.parse().ok());
    if limited.limit() == 0 || numbers.any(|length: u64| length > MAX_CONTENT_BYTES) {
        return Err(io::Error::other("a message exceeds 64 MiB, or its header exceeds 1 KiB"));
    }
    Message::read(&mut header.as_bytes().chain(input))
}

/// Calls `serve` with a connection to the client. Unlike that of `Connection::stdio`, it queues the
/// messages that have arrived, so that `serve` can tell whether more are waiting.
pub(crate) fn connect_stdio<T>(
    serve: impl FnOnce(&Connection) -> ServerResult<T>,
) -> ServerResult<T> {
    let (server, Connection { sender, receiver }) = Connection::memory();
    let (error_sender, read_errors) = std::sync::mpsc::channel();
    // It is not joined, since the client may keep the input open after `exit`.
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(result) = read_message(&mut input).transpose() {
            match result {
                Ok(message) => _ = sender.send(message),
                Err(error) => {
                    _ = error_sender.send(error);
                    break;
                }
            }
        }
    });
    let writer = thread::spawn(move || {
        receiver.into_iter().try_for_each(|message| message.write(&mut io::stdout().lock()))
    });
    let result = serve(&server);
    drop(server);
    writer.join().map_err(|_| "the writer thread has panicked")??;
    read_errors.try_recv().map_or(result, |error| Err(error.into()))
}
