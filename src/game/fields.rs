//! A narrow key as a few small fields, and the symmetries that act on those one by one.

use std::collections::HashSet;

/// Tables for larger groups would not stay in the cache.
const MOST_MEMBERS: usize = 48;
const LANES: usize = 8;

/// How keys of at most 32 bits are made up.
#[derive(Clone)]
pub(crate) struct KeyFields {
    /// The bits of each field, which are neighbours. Every bit of a key is in one.
    pub masks: Vec<u32>,
    /// The field that says whose turn it is, or 0.
    pub turn: u32,
    /// `None` for a game that has no symmetries.
    pub group: Option<FieldGroup>,
}

/// A group of symmetries, each of which makes every field of an image from one field of the key.
#[derive(Clone)]
pub(crate) struct FieldGroup {
    order: usize,
    /// The shift and the greatest value of each field, and its first row.
    fields: Vec<(u32, u32, usize)>,
    /// For each few members, and each value of each field, the bits that it gives their images.
    rows: Vec<Vec<[u32; LANES]>>,
}

impl FieldGroup {
    /// From each generator's image of each value of each field, the others being 0; `None` stands
    /// for a value that the field never has. Gives `None` unless they permute the fields and their
    /// values, keep `turn` to itself, and make a small group.
    pub fn new(masks: &[u32], turn: u32, generators: &[Vec<Option<u32>>]) -> Option<Self> {
        let (mut fields, mut identity) = (Vec::new(), Vec::new());
        for mask in masks {
            let shift = mask.trailing_zeros();
            fields.push((shift, mask >> shift, identity.len()));
            identity.extend((0..=mask >> shift).map(|value| value << shift));
        }
        // A member is, for each row, the field that it goes to and the bits that it makes there.
        let source = |row: usize| fields.partition_point(|field| field.2 <= row) - 1;
        let row_of =
            |(field, bits): (usize, u32)| fields[field].2 + (bits >> fields[field].0) as usize;
        let mut steps = Vec::new();
        for images in generators {
            let (mut step, mut seen, mut targets) = (Vec::new(), HashSet::new(), HashSet::new());
            for (&(_, most, first), &own) in fields.iter().zip(masks) {
                let (zero, images) = (images[first]?, &images[first..=first + most as usize]);
                let changed = images.iter().flatten().fold(0, |all, image| all | image ^ zero);
                let target = masks.iter().position(|mask| changed != 0 && changed & !mask == 0)?;
                (targets.insert(target) && (own == turn) == (masks[target] == turn))
                    .then_some(())?;
                step.extend(
                    images.iter().map(|it| it.map(|image| (target, image & masks[target]))),
                );
            }
            let is_new = |&to: &(usize, u32)| images[row_of(to)].is_some() && seen.insert(to);
            step.iter().flatten().all(is_new).then_some(())?;
            steps.push(step);
        }
        let first = steps.first()?.iter().enumerate();
        let mut members: Vec<Vec<_>> =
            vec![first.map(|(row, to)| to.map(|_| (source(row), identity[row]))).collect()];
        let mut next = 0;
        while let Some(member) = members.get(next).cloned() {
            for step in &steps {
                let product: Vec<_> = member.iter().map(|to| step[row_of((*to)?)]).collect();
                if !members.contains(&product) {
                    members.push(product);
                }
            }
            next += 1;
            (members.len() <= MOST_MEMBERS).then_some(())?;
        }
        let table = |some: &[Vec<Option<(usize, u32)>>]| {
            let bits = |row: usize, lane: usize| some[lane % some.len()][row].map_or(0, |to| to.1);
            (0..identity.len()).map(|row| std::array::from_fn(|lane| bits(row, lane))).collect()
        };
        Some(Self {
            order: members.len(),
            rows: members.chunks(LANES).map(table).collect(),
            fields,
        })
    }

    #[inline(always)]
    fn some_images(&self, rows: &[[u32; LANES]], key: u32) -> [u32; LANES] {
        self.fields.iter().fold([0; LANES], |images, &(shift, most, first)| {
            let row = &rows[first + (key >> shift & most) as usize];
            std::array::from_fn(|lane| images[lane] | row[lane])
        })
    }

    /// The image under each member, in a fixed order.
    pub fn images(&self, key: u32) -> impl Iterator<Item = u32> {
        self.rows.iter().flat_map(move |rows| self.some_images(rows, key)).take(self.order)
    }

    #[inline(always)]
    pub fn least(&self, key: u32) -> u32 {
        let mut least = key;
        for rows in &self.rows {
            least = self.some_images(rows, key).into_iter().fold(least, u32::min);
        }
        least
    }

    /// Whether some member besides the identity leaves a key as it is.
    #[inline(always)]
    pub fn fixes(&self, key: u32) -> bool {
        let mut count = 0;
        for (rows, first) in self.rows.iter().zip((0..).step_by(LANES)) {
            let images = self.some_images(rows, key);
            count += (0..LANES)
                .map(|lane| u8::from(images[lane] == key) & u8::from(first + lane < self.order))
                .sum::<u8>();
        }
        count > 1
    }
}
