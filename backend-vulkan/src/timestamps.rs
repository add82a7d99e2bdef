//! Timestamp queries.

use crate::convert::Native;
use crate::device::Device;
use crate::error::failure;
use ash::vk;
use fire_core::backend::{DeviceResult, TimestampsHandle};
use std::time::Duration;

/// How many are read in one call, into a buffer on the stack.
const BATCH: usize = 32;

/// Times count from this many ticks before the first timestamp, which need not be the earliest.
/// Every counter has at least 36 bits.
const LEAD: u64 = 1 << 34;

pub(crate) fn create(device: &Device, count: u32) -> DeviceResult<TimestampsHandle> {
    let info =
        vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
    // SAFETY: by the contract, the device has timestamps and the count is above zero.
    unsafe { device.raw.create_query_pool(&info, None) }.map(Native::wrap).map_err(failure)
}

pub(crate) fn read(
    device: &Device,
    timestamps: TimestampsHandle,
    times: &mut [Duration],
) -> DeviceResult<()> {
    let mut first = None;
    for (start, times) in (0..).step_by(BATCH).zip(times.chunks_mut(BATCH)) {
        let ticks = &mut [0_u64; BATCH][..times.len()];
        let flags = vk::QueryResultFlags::TYPE_64;
        // SAFETY: by the contract, a finished submission has written these queries.
        unsafe { device.raw.get_query_pool_results(timestamps.vk(), start, ticks, flags) }
            .map_err(failure)?;
        let first = *first.get_or_insert(ticks[0]);
        for (time, &tick) in times.iter_mut().zip(&*ticks) {
            let ticks = unwrapped(tick, first, device.adapter.timestamp_bits) as f64;
            *time = Duration::from_nanos(
                (ticks * f64::from(device.adapter.nanoseconds_per_tick)) as u64,
            );
        }
    }
    Ok(())
}

/// Ticks on a scale that does not wrap near `first`, from a counter of `bits` bits that does.
fn unwrapped(tick: u64, first: u64, bits: u32) -> u64 {
    tick.wrapping_sub(first).wrapping_add(LEAD) & (u64::MAX >> (u64::BITS - bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_survive_a_counter_that_wraps() {
        let first = (1 << 36) - 10;
        let [earlier, first, later] = [first - 7, first, 5].map(|tick| unwrapped(tick, first, 36));
        assert_eq!((first - earlier, later - first), (7, 15));
    }
}
