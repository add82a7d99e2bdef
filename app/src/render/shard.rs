//! `--shard I/N`: one machine's share of a batch.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            Some((_, count @ 1..)) => {
                Err(format!("shards count from 0, so the last is {}/{count}", count - 1))
            }
            _ => Err("expected a shard and the number of shards, such as 0/8".into()),
        }
    }
}

impl Shard {
    /// This shard's items, in their order. They are dealt out in the order of their names, so every
    /// machine may list them in another, and items of one name stay together.
    pub fn select<T, Name: Ord>(self, items: Vec<T>, name: impl Fn(&T) -> Name) -> Vec<T> {
        let names: Vec<_> = items.iter().map(name).collect();
        let mut sorted: Vec<_> = names.iter().collect();
        sorted.sort_unstable();
        sorted.dedup();
        let is_ours =
            |name| sorted.binary_search(&name).is_ok_and(|rank| rank % self.count == self.index);
        items
            .into_iter()
            .zip(&names)
            .filter(|(_, name)| is_ours(*name))
            .map(|(item, _)| item)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_even_and_complete_whatever_the_order() {
        let share = |shard: &str, list: &str| -> String {
            let shard: Shard = shard.parse().unwrap();
            shard.select(list.chars().collect(), |name| *name).into_iter().collect()
        };
        assert_eq!(["0/3", "1/3", "2/3"].map(|it| share(it, "abcdefg")), ["adg", "be", "cf"]);
        assert_eq!(["0/3", "1/3", "2/3"].map(|it| share(it, "gbfbdaec")), ["gda", "bbe", "fc"]);
        assert_eq!([share("0/1", "ba"), share("4/5", "ba")], ["ba", ""]);
    }
}
