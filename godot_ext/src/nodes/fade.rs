//! From one bake to the next, over time.

pub struct Fade<T> {
    pub now: Option<T>,
    /// `None` once the fade has ended.
    pub earlier: Option<T>,
    /// That of `now`, from 0 to 1.
    pub share: f32,
}

impl<T> Default for Fade<T> {
    fn default() -> Self {
        Self { now: None, earlier: None, share: 1.0 }
    }
}

impl<T: Clone + PartialEq> Fade<T> {
    /// Moves on by `elapsed` seconds of a fade that takes `seconds`. A new `value` starts one. The first
    /// value shows at once, so that a scene loads with its light.
    pub fn advance(&mut self, value: Option<&T>, elapsed: f64, seconds: f32) {
        if value != self.now.as_ref() {
            let replaced = std::mem::replace(&mut self.now, value.cloned());
            // In mid-fade, whichever shows more is kept.
            if self.share >= 0.5 {
                self.earlier = replaced;
            }
            self.share = 0.0;
        }
        self.share += elapsed as f32 / seconds;
        let is_fading =
            seconds > 0.0 && self.share < 1.0 && self.now.is_some() && self.earlier.is_some();
        if !is_fading {
            self.share = 1.0;
            self.earlier = None;
        }
    }

    /// Each value that shows, with its share.
    pub fn shares(&self) -> impl Iterator<Item = (&T, f32)> {
        let both = [(&self.earlier, 1.0 - self.share), (&self.now, self.share)];
        both.into_iter().filter_map(|(value, share)| Some((value.as_ref()?, share)))
    }
}
