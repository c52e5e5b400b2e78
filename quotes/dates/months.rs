//! The names of the months, and their abbreviations.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use deepseek_typed_runtime::lean::Map;

use crate::strings::push_lowercase;
use crate::unicode::is_accent;

/// The start of a name abbreviates it, from so many letters on.
const MIN_ABBREVIATION: usize = 3;

/// Each language's months in order, with `/` between the forms of one. Where two names start alike,
/// the abbreviation is the earlier language's: `mar` is March, and not the Finnish `marraskuu`.
const NAMES: [&str; 20] = [
    "january february march april may june july august september october november december",
    "januar/jänner februar/feber märz/maerz/mrz april mai juni juli august september oktober \
     november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre \
     diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    // Swedish, Danish and Norwegian
    "januari februari mars/marts april maj juni juli augusti september oktober november desember",
    // Indonesian and Malay
    "januari februari maret/mac april mei juni juli/julai agustus/ogos september oktober november \
     disember",
    "styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maja czerwiec/czerwca lipiec/lipca \
     sierpień/sierpnia wrzesień/września październik/października listopada grudzień/grudnia",
    "leden/ledna února březen/března duben/dubna květen/května červen/června červenec/července \
     srpen/srpna září říjen/října listopadu prosinec/prosince",
    "январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа \
     сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря",
    "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня",
    "ocak şubat mart nisan mayıs/mayis haziran temmuz ağustos eylül ekim kasım/kasim aralık/aralik",
    "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie \
     decembrie",
    "január február március április május június július augusztus szeptember október november \
     december",
    "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta \
     syyskuuta lokakuuta marraskuuta joulukuuta",
    "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου \
     νοεμβρίου δεκεμβρίου",
    "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
    "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर/सितम्बर अक्टूबर नवंबर/नवम्बर दिसंबर/दिसम्बर",
];

static MONTHS: LazyLock<Map<String, u32>> = LazyLock::new(|| {
    let mut months = Map::default();
    for language in NAMES {
        for (month, forms) in (1..).zip(language.split(' ')) {
            for name in forms.split('/').map(plain) {
                for (end, _) in name.char_indices().skip(MIN_ABBREVIATION) {
                    months.get_or_insert_with(name[..end].to_owned(), || month);
                }
                months.get_or_insert_with(name, || month);
            }
        }
    }
    months
});

/// The month that `word` names, from 1 to 12.
pub(super) fn month_named(word: &str) -> Option<u32> {
    MONTHS.get(&plain(word)).copied()
}

/// `word` in small letters and without accents.
fn plain(word: &str) -> String {
    let mut plain = String::new();
    for ch in word.nfkd().filter(|ch| !is_accent(*ch)) {
        push_lowercase(&mut plain, ch);
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::{NAMES, month_named};

    #[test]
    fn every_name_gives_its_own_month() {
        for language in NAMES {
            assert_eq!(language.split(' ').count(), 12, "{language}");
            for (month, forms) in (1..).zip(language.split(' ')) {
                for name in forms.split('/') {
                    assert_eq!(month_named(&name.to_uppercase()), Some(month), "{name}");
                }
            }
        }
    }
}
