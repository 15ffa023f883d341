//! The words that head the columns of a table of things, such as surveyed marks or faults.

/// Each is words between blanks, in lower case.
pub const LONGITUDE: &str = "lon long lng longitude";
pub const LATITUDE: &str = "lat latitude";

/// In lower case. `PeakLevel` has two.
pub fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in heading.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    (words.filter(|it| !it.is_empty()).map(str::to_lowercase)).collect()
}

/// The metres in a unit that a heading names.
pub fn metres(word: &str) -> Option<f64> {
    crate::raster::Quantity::Elevation.factor(word)
}

/// The seconds in one.
pub fn seconds(word: &str) -> Option<f64> {
    super::unit::seconds(word)
}
