//! A 60 Hz game loop that draws, submits and cancels orders, and is notified when each one ends.

use gpss::results::TransactionState;
use gpss::{Detail, EndCause, Event, Host, gpss};

const FRAME_RATE: f64 = 60.0;
const COOK_COUNT: u32 = 2;

#[derive(Clone, Copy)]
enum Dish {
    Soup = 2,
    Roast = 4,
}

/// The orders that have ended, in order of time.
#[derive(Default)]
struct Notifications(Vec<(u64, EndCause)>);

impl Host for Notifications {
    fn observe(&mut self, event: Event<'_>) {
        if let (Some(order), Detail::Ended { cause, .. }) = (event.transaction(), event.detail()) {
            self.0.push((order, cause));
        }
    }
}

gpss! {
    model Kitchen {
        Cooks   STORAGE   {COOK_COUNT}
        Order   QUEUE     Line
                ENTER     Cooks
                DEPART    Line
                MARK
                ADVANCE   P$Dish,0.5    // a dish's value is its mean time in seconds
                LEAVE     Cooks
                TERMINATE
    }
    host Notifications {
        entry order(dish: Dish);
    }
}

/// Returns one line for each order.
fn draw_frame(kitchen: &Kitchen) -> Vec<String> {
    let mut orders = Vec::from_iter(kitchen.iter_transactions());
    orders.sort_by_key(|order| order.number);
    let lines = orders.iter().map(|order| match (order.state, order.due_time) {
        (TransactionState::Advancing, Some(due_time)) => {
            let progress = (kitchen.clock() - order.mark_time) / (due_time - order.mark_time);
            format!("order {}: {:.0}% cooked", order.number, 100.0 * progress)
        }
        (state, _) => format!("order {}: {state:?}", order.number),
    });
    lines.collect()
}

fn main() -> Result<(), gpss::Error> {
    let mut kitchen = Kitchen::seeded(1, Notifications::default());
    let roast = kitchen.order(Dish::Roast)?;
    let soups = [kitchen.order(Dish::Soup)?, kitchen.order(Dish::Soup)?];
    let (impatient, booked) = (kitchen.order(Dish::Roast)?, kitchen.order_at(8.0, Dish::Soup)?);

    for frame in 1..=600 {
        kitchen.run_until(f64::from(frame) / FRAME_RATE)?;
        if frame == 30 {
            println!("{}\n", draw_frame(&kitchen).join("\n"));
            // One is cooking, one is waiting, and one has not arrived.
            for order in [roast, impatient, booked] {
                kitchen.cancel_transaction(order)?;
            }
        }
        if frame == 31 {
            let lines = draw_frame(&kitchen);
            println!("{}", lines.join("\n"));
            assert!(lines.len() == 2 && lines.iter().all(|line| line.ends_with("cooked")));
        }
    }

    let list_orders = |expected: EndCause| {
        let ended = kitchen.host().0.iter().filter(|&&(_, cause)| cause == expected);
        std::collections::BTreeSet::from_iter(ended.map(|&(order, _)| order))
    };
    assert_eq!(list_orders(EndCause::Cancelled), [roast, impatient, booked].into());
    assert_eq!(list_orders(EndCause::Terminated), soups.into());
    assert_eq!(kitchen.storages().cooks.content(), 0);
    Ok(())
}
