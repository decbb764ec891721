package main

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/must"
)

const (
	footerKey = "000102030405060708090a0b0c0d0e0f"
	riderKey  = "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"
)

func TestEncryption(t *testing.T) {
	sh := newShell(t)
	want := sh.output("cat trips.parquet")
	sh.save("keys", "footer_key\t\t"+footerKey+"\ncolumn_key\trider\t"+riderKey+"\naad_prefix\t\t7431\n")
	sh.save("typed", "\ufeffkind\tcolumn\thex\r\n# March\r\nfooter_key  "+strings.ToUpper(footerKey)+" \r\n\r\ncolumn_key rider "+riderKey+"\r\naad_prefix 7431")
	sh.save("wrong", "footer_key\t\t"+riderKey)
	for _, flags := range []string{"", "--ctr", "--withhold-aad-prefix", "--plaintext-footer"} {
		sh.output("convert trips.parquet secret.parquet --overwrite --compression none --encrypt-keys keys " + flags)
		if strings.Contains(sh.load("secret.parquet"), "Haruki") {
			t.Errorf("%s: a rider's name is in the clear", flags)
		}
		sh.prints(want, "cat secret.parquet --keys typed")
		sh.prints("ok: 12 rows\n", "verify secret.parquet --keys keys")
		sh.ends(exitFailed, "secret.parquet", "cat secret.parquet")
		sh.ends(exitFailed, "secret.parquet", "cat secret.parquet --keys wrong")
		sh.ends(exitFailed, "secret.parquet", "convert secret.parquet plain.parquet --decrypt")
		sh.ends(exitUsage, "OUT would be plain", "convert secret.parquet plain.parquet --keys keys")
		if _, err := os.Stat("plain.parquet"); err == nil {
			t.Fatal("a plain file was written")
		}
	}
	sh.prints(`{"city":"Oslo"}`+"\n", "cat secret.parquet --columns city --limit 1")
	sh.output("convert secret.parquet rekeyed.parquet --keys keys --encrypt-keys wrong")
	sh.output("convert rekeyed.parquet plain.parquet --keys wrong --decrypt")
	sh.prints(want, "cat plain.parquet")
}

func TestNoCommandPrintsAKey(t *testing.T) {
	sh := newShell(t)
	sh.save("keys", "footer_key "+footerKey+"\ncolumn_key rider "+riderKey)
	sh.save("swapped", "footer_key "+riderKey+"\ncolumn_key rider "+footerKey)
	sh.save("half", "footer_key "+footerKey+"\ncolumn_key rider "+footerKey)
	sh.save("misspelt", "footer_key "+footerKey+"\ncolumn_key ridre "+riderKey)
	var all strings.Builder
	for _, mode := range []string{"", "--plaintext-footer"} {
		sh.output("convert trips.csv secret.parquet --overwrite --encrypt-keys keys --bloom rider " + mode)
		all.WriteString(sh.load("secret.parquet"))
		for _, keys := range []string{"keys", "swapped", "half", "misspelt"} {
			for _, command := range []string{
				"cat %s --stats", "schema %s", "verify %s", "meta %s", "meta %s --json", "pages %s", "pages %s --json", "agg %s max(rider)",
				"convert %s - --encrypt-keys " + keys,
			} {
				status, stdout, stderr := sh.run(fmt.Sprintf(command, "secret.parquet") + " --keys " + keys)
				all.WriteString(stdout + stderr)
				if keys == "keys" && status != 0 {
					t.Errorf("%s: %s", command, stderr)
				}
			}
		}
	}
	for _, key := range []string{footerKey, riderKey} {
		raw, _ := hex.DecodeString(key)
		for _, form := range []string{key, strings.ToUpper(key), string(raw), base64.RawStdEncoding.EncodeToString(raw), fmt.Sprint(raw)} {
			if strings.Contains(all.String(), form) {
				t.Errorf("the output has %q", form)
			}
		}
	}
}

func TestBadKeyFilesAreNotQuoted(t *testing.T) {
	sh := newShell(t)
	for content, message := range map[string]string{
		"":                                   "the file has no keys",
		footerKey:                            "line 1: expected a kind, a column and hex digits, with tabs between them",
		footerKey + "\t\tfooter_key":         "line 1: the kind is not footer_key, column_key or aad_prefix",
		"\nfooter_key\t\t" + footerKey + "g": "line 2: the last field is not pairs of hex digits",
		"footer_key\t\t" + footerKey[2:]:     "line 1: a key has 32, 48 or 64 hex digits, not 30",
		"column_key\t\t" + footerKey:         "line 1: a column_key names one column, and the other kinds name none",
		"column_key rider " + footerKey + " " + riderKey:   "line 1: the column's name looks like a key",
		strings.Repeat("footer_key\t\t"+footerKey+"\n", 2): "line 2: an earlier line has this footer_key",
	} {
		sh.save("keys", content)
		if status, _, stderr := sh.run("schema trips.parquet --keys keys"); status != exitFailed || stderr != "colophon: --keys: "+message+"\n" {
			t.Errorf("%q: status %d, %q", content, status, stderr)
		}
	}
	if status, _, stderr := sh.run("schema trips.parquet --keys " + footerKey); status != exitFailed || strings.Contains(stderr, footerKey) {
		t.Errorf("a key in place of a file: status %d, %q", status, stderr)
	}
	must.Succeed(t, os.Truncate("keys", maxSmallFile+1))
	sh.ends(exitFailed, "larger than 64 MiB", "schema trips.parquet --keys keys")
}

func TestNothingEncryptedBecomesPlainWithoutDecrypt(t *testing.T) {
	sh := newShell(t)
	sh.save("all", "footer_key "+footerKey)
	sh.save("rider", "footer_key "+footerKey+"\ncolumn_key rider "+riderKey)
	sh.output("convert trips.csv hidden --encrypt-keys all --metadata note=SECRET")
	sh.output("convert trips.csv signed --encrypt-keys all --plaintext-footer")

	sh.output("convert hidden rekeyed --keys all --encrypt-keys rider --compression none")
	if stored := sh.load("rekeyed"); strings.Contains(stored, "Lisbon") || strings.Contains(stored, "SECRET") {
		t.Error("a column with no key of its own, or a pair, is in the clear")
	}
	sh.prints(`{"city":"Oslo"}`+"\n", "cat rekeyed --keys all --columns city --limit 1")

	for line, message := range map[string]string{
		"hidden o --encrypt-keys all --plaintext-footer":   "hidden: the footer, with the schema and the key-value metadata, is encrypted",
		"signed o --encrypt-keys rider --plaintext-footer": "signed: column id: the column is encrypted",
	} {
		sh.ends(exitFailed, message, "convert --keys all "+line)
		sh.output("convert --keys all --decrypt " + line)
		must.Succeed(t, os.Remove("o"))
	}
	sh.output("convert signed o --keys all --encrypt-keys all --plaintext-footer")
}

func TestKeysRefuseWhatTheyDoNotProtect(t *testing.T) {
	sh := newShell(t)
	sh.save("all", "footer_key "+footerKey)
	sh.save("rider", "column_key rider "+riderKey)
	sh.save("prefix", "aad_prefix 00")
	sh.save("t/b.parquet", sh.load("trips.parquet"))
	sh.output("convert trips.csv t/a.parquet --encrypt-keys all")
	sh.output("convert trips.csv c.carbondata")
	// Someone with keys of their own can sign a footer so that ours does not apply.
	sh.save("forger", "footer_key "+riderKey+"\ncolumn_key tip "+riderKey+"\naad_prefix 00")
	sh.output("convert trips.csv forged --encrypt-keys forger --plaintext-footer --withhold-aad-prefix")
	for line, message := range map[string]string{
		"cat t --keys all":                         "b.parquet: the file is not encrypted",
		"meta t/b.parquet --keys all":              "the file is not encrypted",
		"verify c.carbondata --keys all":           "the file is not encrypted",
		"cat forged --keys all --columns rider":    "AAD prefix",
		"cat forged --keys prefix --columns rider": "open nothing",
		"cat forged --keys rider --columns rider":  "column rider: the column is not encrypted",
	} {
		sh.ends(exitFailed, message, line)
		sh.output(line + " --allow-plain")
	}
	sh.ends(exitUsage, "trips.csv is not encrypted", "convert trips.csv o --keys all")
}

func TestVerifyNeedsTheKeyOfASignature(t *testing.T) {
	sh := newShell(t)
	sh.save("rider", "column_key rider "+riderKey)
	sh.save("both", "footer_key "+footerKey+"\n"+sh.load("rider"))
	sh.output("convert trips.csv signed --encrypt-keys both --plaintext-footer")
	sh.prints(sh.output("cat trips.parquet"), "cat signed --keys rider")
	sh.ends(exitFailed, "signature cannot be checked", "verify signed --keys rider")
	sh.prints("ok: 12 rows\n", "verify signed --keys both")
}
