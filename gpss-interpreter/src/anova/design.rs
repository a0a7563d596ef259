//! Observations, grouped by their levels of the factors.

/// A set of factors, as bits. As an effect it is their interaction, and 0 is the grand mean.
pub(super) type Factors = u32;

/// Returns true if every factor of `subset` is in `superset`.
pub(super) fn is_superset(superset: Factors, subset: Factors) -> bool {
    superset & subset == subset
}

/// Returns the index of each factor in `factors`.
pub(super) fn iter_factors(factors: Factors) -> impl Iterator<Item = usize> {
    (0..gpss_runtime::MAX_DIMENSIONS).filter(move |factor| factors >> factor & 1 == 1)
}

/// The observations at one combination of levels. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    /// The levels, as the digits of one number.
    pub(super) index: u32,
    pub(super) values: &'a [f64],
}

impl Cell<'_> {
    pub(super) fn get_weight(self) -> f64 {
        self.values.len() as f64
    }

    pub(super) fn get_mean(self) -> f64 {
        self.values.iter().sum::<f64>() / self.get_weight()
    }
}

pub(super) struct Design {
    /// The size of each factor's dimension, which may have levels with no observation.
    sizes: Vec<u32>,
    /// For each factor: the difference in cell index between consecutive levels.
    strides: Vec<u32>,
    values: Vec<f64>,
    /// The index of each cell, and where its observations start in `values`.
    cells: Vec<(u32, u32)>,
}

impl Design {
    pub(super) fn new(sizes: Vec<u32>) -> Self {
        let strides = (1..=sizes.len()).map(|next| sizes[next..].iter().product()).collect();
        Self { sizes, strides, values: Vec::new(), cells: Vec::new() }
    }

    /// Adds an observation. Those of one cell must be added consecutively.
    pub(super) fn push_observation(&mut self, cell_index: u32, value: f64) {
        if self.cells.last().is_none_or(|&(last, _)| last != cell_index) {
            self.cells.push((cell_index, self.values.len() as u32));
        }
        self.values.push(value);
    }

    pub(super) fn get_values(&self) -> &[f64] {
        &self.values
    }

    pub(super) fn iter_cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> {
        self.cells.iter().enumerate().map(|(position, &(index, start))| {
            let end = self
                .cells
                .get(position + 1)
                .map_or(self.values.len(), |next_cell| next_cell.1 as usize);
            Cell { index, values: &self.values[start as usize..end] }
        })
    }

    pub(super) fn get_all_factors(&self) -> Factors {
        (1 << self.sizes.len()) - 1
    }

    /// Returns the level, from 0, of `factor` in a cell.
    pub(super) fn get_level(&self, cell_index: u32, factor: usize) -> u32 {
        cell_index / self.strides[factor] % self.sizes[factor]
    }

    pub(super) fn iter_levels(&self, cell_index: u32) -> impl Iterator<Item = u32> {
        (0..self.sizes.len()).map(move |factor| self.get_level(cell_index, factor))
    }

    /// Returns the number of combinations of levels of `factors`, with observations or not.
    pub(super) fn count_combinations(&self, factors: Factors) -> u32 {
        iter_factors(factors).map(|factor| self.sizes[factor]).product()
    }

    /// Returns the number, below `count_combinations`, of a cell's levels of `factors`.
    pub(super) fn get_combination(&self, cell_index: u32, factors: Factors) -> usize {
        iter_factors(factors).fold(0, |combination, factor| {
            combination * self.sizes[factor] as usize + self.get_level(cell_index, factor) as usize
        })
    }

    /// Returns, for each factor, the number of levels that have observations.
    pub(super) fn count_observed_levels(&self) -> Vec<usize> {
        let count_levels = |(factor, &size): (usize, &u32)| {
            let mut is_observed = vec![false; size as usize];
            for &(index, _) in &self.cells {
                is_observed[self.get_level(index, factor) as usize] = true;
            }
            is_observed.into_iter().filter(|&is_observed| is_observed).count()
        };
        self.sizes.iter().enumerate().map(count_levels).collect()
    }

    /// Subtracts from each cell's residual the weighted mean of the residuals of all cells that
    /// have its levels of `factors`. Returns the sum of squares that this removes.
    pub(super) fn sweep_means(&self, factors: Factors, residuals: &mut [f64]) -> f64 {
        let mut groups = vec![(0.0, 0.0); self.count_combinations(factors) as usize];
        for (cell, residual) in self.iter_cells().zip(&*residuals) {
            let (sum, weight) = &mut groups[self.get_combination(cell.index, factors)];
            (*sum, *weight) = (*sum + cell.get_weight() * residual, *weight + cell.get_weight());
        }
        let mut sum_of_squares = 0.0;
        for (cell, residual) in self.iter_cells().zip(residuals) {
            let (sum, weight) = groups[self.get_combination(cell.index, factors)];
            *residual -= sum / weight;
            sum_of_squares += cell.get_weight() * (sum / weight).powi(2);
        }
        sum_of_squares
    }
}
