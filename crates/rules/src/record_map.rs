//! A side table on records, without hashing.

use gisel_tablegen::Record;

/// A map from records to values.
#[derive(Clone, Debug)]
pub struct RecordMap<T> {
    /// For each record, one more than its place in `values`, or 0.
    places: Vec<u32>,
    values: Vec<T>,
}

impl<T> Default for RecordMap<T> {
    fn default() -> Self {
        RecordMap { places: Vec::new(), values: Vec::new() }
    }
}

impl<T> RecordMap<T> {
    pub fn get(&self, record: Record) -> Option<&T> {
        let place = self.places.get(record.id().index())?.checked_sub(1)?;
        Some(&self.values[place as usize])
    }

    /// Adds a value, or replaces the one that the record has.
    pub fn insert(&mut self, record: Record, value: T) {
        if self.places.is_empty() {
            self.places = vec![0; record.records().id_count()];
        }
        match &mut self.places[record.id().index()] {
            place @ 0 => {
                self.values.push(value);
                *place = self.values.len() as u32;
            }
            place => self.values[*place as usize - 1] = value,
        }
    }

    /// The values in the order of first insertion.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<'a, T> FromIterator<(Record<'a>, T)> for RecordMap<T> {
    fn from_iter<I: IntoIterator<Item = (Record<'a>, T)>>(entries: I) -> Self {
        let mut map = RecordMap::default();
        for (record, value) in entries {
            map.insert(record, value);
        }
        map
    }
}
