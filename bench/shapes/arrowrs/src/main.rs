//! Times arrow-rs as peer.py times the Python peers, on one thread. A line of input is a
//! codec, or "-" to scan, and then a path.

use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use std::fs::{read_dir, File};
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

fn readers(path: &str) -> impl Iterator<Item = ParquetRecordBatchReader> {
    let files: Vec<PathBuf> = match read_dir(path) {
        Ok(entries) => entries.map(|e| e.expect("listing").path()).collect(),
        Err(_) => vec![path.into()],
    };
    files.into_iter().map(|path| {
        let file = File::open(path).expect("opening the file");
        let builder = ParquetRecordBatchReaderBuilder::try_new(file).expect("reading the footer");
        builder.with_batch_size(8192).build().expect("starting the scan")
    })
}

fn report(job: impl Fn() -> usize) {
    job();
    let start = Instant::now();
    let size = job();
    println!("{0} {0} {size}", start.elapsed().as_nanos());
}

fn main() {
    for line in std::io::stdin().lines() {
        let line = line.expect("reading a request");
        let (codec, path) = line.split_once(' ').expect("a codec and a path");
        let batches = || readers(path).flatten().map(|b| b.expect("reading a batch"));
        let codec = match codec {
            "-" => {
                report(|| batches().fold(0, |n, b| n * black_box(b).num_rows()));
                continue;
            }
            "zstd" => "zstd(1)",
            "gzip" => "gzip(6)",
            "lz4" => "lz4_raw",
            other => other,
        };
        let rows: Vec<_> = batches().collect();
        report(|| {
            let options = WriterProperties::builder().set_compression(codec.parse().expect("a codec")).build();
            let mut writer = ArrowWriter::try_new(std::io::sink(), rows[0].schema(), Some(options)).expect("starting");
            rows.iter().for_each(|b| writer.write(b).expect("writing"));
            writer.finish().expect("closing");
            writer.bytes_written()
        });
    }
}
