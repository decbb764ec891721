package scalar

import "strings"

// IsGroup reports whether s is a number such as 1.500, in which mark may stand
// before a fraction or between thousands.
func IsGroup(s string, mark byte) bool {
	n := len(s) - len(".500")
	if n < 1 || s[n] != mark {
		return false
	}
	whole, _, isWhole := Plain(s[:n])
	_, _, isFraction := cutDigits(s[n+1:], 3, 3)
	return isWhole && isFraction && whole != 0 && max(whole, -whole) < 1000 && !strings.Contains(s[:n], ".")
}

var thousandsSeparators = []string{",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"}

// RespellNumber rewrites a number that has that decimal mark, and perhaps its
// thousands in groups, for [ParseNumber]. Other text comes back as it is, with false.
func RespellNumber(s string, mark byte) (usual string, ok bool) {
	if _, ok := ParseNumber(s); ok && mark == '.' {
		return s, true
	}
	usual, fraction, marked := strings.Cut(s, string(rune(mark)))
	first, groups := spanDigits(strings.TrimPrefix(usual, "-"))
	for _, separator := range thousandsSeparators {
		if groups != "" && first != "" && len(first) <= 3 && first[0] != '0' && areThousands(groups, separator) {
			usual = strings.ReplaceAll(usual, separator, "")
			break
		}
	}
	if strings.Contains(usual, ".") || strings.HasSuffix(s, ",") {
		return s, false
	}
	if marked {
		usual += "." + fraction
	}
	if _, ok := ParseNumber(usual); !ok {
		return s, false
	}
	return usual, true
}

// areThousands reports whether s is groups of three digits, each after the separator.
func areThousands(s, separator string) bool {
	for ok := true; ok && strings.HasPrefix(s, separator); {
		_, s, ok = cutDigits(s[len(separator):], 3, 3)
		if s == "" {
			return ok
		}
	}
	return false
}

// RespellDate moves the year of a date such as 3/4/2025 or 03.04.25 to the front,
// for [ParseTimestamp], which then refuses one of two digits: its century is
// unknown. Other text comes back as it is, with false.
func RespellDate(s string, monthFirst bool) (usual string, ok bool) {
	day, rest := spanDigits(s)
	if day == "" || len(day) > 2 || rest == "" || rest[0] != '/' && rest[0] != '.' && rest[0] != '-' {
		return s, false
	}
	separator := rest[:1]
	month, rest := spanDigits(rest[1:])
	rest, ok = strings.CutPrefix(rest, separator)
	year, rest := spanDigits(rest)
	if !ok || month == "" || len(month) > 2 || len(year) != 2 && len(year) != 4 {
		return s, false
	}
	if monthFirst {
		day, month = month, day
	}
	return year + "-" + month + "-" + day + strings.Replace(rest, ", ", " ", 1), true
}

// StartsAsISO reports whether a date or time has its separators where ISO 8601 does.
func StartsAsISO(s string) bool {
	isDate := len(s) >= 10 && s[4] == '-' && s[7] == '-' && s[9]-'0' <= 9
	return isDate || len(s) >= 5 && s[2] == ':' && s[len(s)-1]-'0' <= 9
}

// IsLikelyDate reports whether text that parses as a date is more likely that than
// a code such as 1234-5-6: it is in ISO form, or else of a recent century.
func IsLikelyDate(s string) bool {
	if StartsAsISO(s) {
		return s[0]-'0' <= 9
	}
	year, _ := spanDigits(s)
	return len(year) == 4 && (year >= "1500" && year < "2300" || year == "9999")
}
