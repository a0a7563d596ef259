//! A model with no heap and no `std`, as a static library for a C program or a controller.

#![no_std]

gpss::gpss! {
    #[gpss(inline, capacity = 32)]
    model Barbershop from "barbershop.gps";
}

/// Returns the mean wait of the first `customers`, or -1 if more than 32 are ever in the shop.
#[unsafe(no_mangle)]
pub extern "C" fn mean_wait(seed: u64, customers: u64) -> f64 {
    let mut shop = Barbershop::seeded(seed);
    shop.start(customers).map_or(-1.0, |_| shop.queues().line.average_time())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
