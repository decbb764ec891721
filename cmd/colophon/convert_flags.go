package main

import (
	"errors"
	"flag"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
)

// convertFlags are what convert was asked to do.
type convertFlags struct {
	to, compression string
	encryptPath     string
	overwrite       bool
	columns         []string

	writer     columnar.WriterOptions
	encryption columnar.Encryption
}

var compressions = map[string]columnar.Compression{
	"none": columnar.Uncompressed, "uncompressed": columnar.Uncompressed,
	"snappy": columnar.Snappy, "zstd": columnar.Zstd, "gzip": columnar.Gzip, "lz4": columnar.LZ4,
}

// Flags that make sense only for one kind of output.
var (
	parquetOnly   = []string{"bloom", "tight", "modern", "encrypt-keys"}
	carbonOnly    = []string{"inverted", "group", "long-strings"}
	encryptedOnly = []string{"ctr", "plaintext-footer", "withhold-aad-prefix"}
	tablesOnly    = slices.Concat(parquetOnly, carbonOnly, encryptedOnly, []string{"compression", "row-group-size", "partition-by", "file-size", "metadata"})
)

func (f *convertFlags) declareOutput(flags *flag.FlagSet) {
	w := &f.writer
	choiceFlag(flags, &f.to, "to", "the `format` of OUT: parquet, carbondata, csv or jsonl (default: by its name, else parquet)", "parquet", "carbondata", "csv", "jsonl")
	listFlag(flags, &f.columns, "columns", "write only these `columns`, such as id,fare.tip")
	choiceFlag(flags, &f.compression, "compression", "the `codec`: snappy (the default), zstd, gzip and, for Parquet, lz4 or none", "snappy", "zstd", "gzip", "lz4", "none", "uncompressed")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace OUT if it exists")
	flags.BoolVar(&w.Tight, "tight", false, "Parquet: let zstd or gzip spend more time for a smaller file")
	flags.BoolVar(&w.Modern, "modern", false, "Parquet: allow the DELTA encodings and BYTE_STREAM_SPLIT, which older engines refuse or misread; row groups that can be copied still are, unless --row-group-size is given")
	sizeFlag(flags, &w.RowGroupBytes, "row-group-size", "the `size` of a row group before it is encoded, or of a blocklet as it is stored")
	listFlag(flags, &w.SortBy, "sort-by", "sort all the rows by these `columns`; one that is followed by :desc descends")
	listFlag(flags, &w.PartitionBy, "partition-by", "make OUT a folder, with a key=value folder for each value of these `columns`")
	sizeFlag(flags, &w.FileBytes, "file-size", "make OUT a folder of files of about this `size`")
	listFlag(flags, &w.Bloom, "bloom", "Parquet: give these `columns` Bloom filters")
	listFlag(flags, &w.Inverted, "inverted", "CarbonData: give these `columns`, which --sort-by also names, inverted indexes")
	listFlag(flags, &w.LongStrings, "long-strings", "CarbonData: let these `columns` have values of more than 32,000 bytes")
	flags.Func("group", "CarbonData: store these `columns` together, row by row; may repeat. Apache CarbonData cannot read the result", func(s string) error {
		names, err := splitNames(s)
		w.Groups = append(w.Groups, names)
		return err
	})
	flags.BoolVar(&w.Lossy, "lossy", false, "store the nearest thing to a value or a meaning that OUT cannot hold, in place of failing")
	w.Metadata = map[string]string{}
	flags.Func("metadata", "store `key=value` in the footer; may repeat", func(s string) error {
		key, value, ok := strings.Cut(s, "=")
		w.Metadata[key] = value
		if !ok || key == "" {
			return errors.New("write it as key=value")
		}
		return nil
	})
	fileFlag(flags, &f.encryptPath, "encrypt-keys", "Parquet: encrypt OUT with the keys in `file`, which is like that of --keys")
	flags.BoolVar(&f.encryption.CTR, "ctr", false, "encrypt pages with AES-CTR, which does not authenticate them, in place of AES-GCM")
	flags.BoolVar(&f.encryption.PlaintextFooter, "plaintext-footer", false, "sign the footer and leave it readable, so that plain columns need no key")
	flags.BoolVar(&f.encryption.WithholdAADPrefix, "withhold-aad-prefix", false, "keep the AAD prefix out of OUT, so that readers must supply it")
	flags.BoolVar(&w.Decrypt, "decrypt", false, "allow what is encrypted in an input to be readable in OUT")
}

// refuse returns a usage error if one of those flags was given.
func refuse(flags *flag.FlagSet, names []string, reason string) (err error) {
	flags.Visit(func(f *flag.Flag) {
		if err == nil && slices.Contains(names, f.Name) {
			err = usagef("--%s %s", f.Name, reason)
		}
	})
	return err
}
