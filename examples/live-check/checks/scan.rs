//! Writes the file for the OCR check: a PDF of one page with one line of text.

pub const WORDS: &str = "Invoice 4721 for twelve brass hinges";

pub fn pdf() -> String {
    let drawing = format!("BT /Text 24 Tf 72 720 Td ({WORDS}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R \
         /Resources << /Font << /Text 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{drawing}\nendstream", drawing.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];

    // A PDF ends in a table of its objects' offsets, whose entry 0 stands for no object.
    let entries = objects.len() + 1;
    let mut table = format!("xref\n0 {entries}\n0000000000 65535 f \n");
    let mut file = "%PDF-1.4\n".to_owned();
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }

    let table_offset = file.len();
    let trailer = format!("trailer\n<< /Size {entries} /Root 1 0 R >>\n");
    format!("{file}{table}{trailer}startxref\n{table_offset}\n%%EOF\n")
}
