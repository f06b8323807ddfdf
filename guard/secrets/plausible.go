package secrets

import "strings"

// followers lists, for each letter from a to z, the letters that often follow it in English words.
var followers = [26]string{
	"bcdgiklmnprstuvxy", "aeiloruy", "acehiklortu", "adeiorsu", "acdefglmnpqrstvwxy", "aefiloru", "aehinorsu", "aeiotu",
	"abcdefglmnoprstvxz", "aeosuw", "aeis", "adeilostuy", "abeimopsuy", "acdefgiknostuvy", "abcdfgiklmnoprstuvw",
	"aehiloprtu", "u", "acdegikmnorstuvy", "acehikopqstuwy", "aehiloprstuy", "abcdegilmnprst", "aeio", "aehior", "aeipt",
	"elmnops", "aei",
}

// wordiness is the share of neighbouring characters that could stand together in a name or a
// phrase: near 1 for "order-service.accessToken", and under 0.4 for random text of any alphabet.
func wordiness(s string) float64 {
	if len(s) < 2 {
		return 1
	}
	natural := 0
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		switch {
		case isLetter(a) && isLetter(b):
			if isLower(a) && isUpper(b) {
				if i+2 < len(s) && isLower(s[i+1]) && isLower(s[i+2]) {
					natural++
				}
			} else if strings.IndexByte(followers[(a|0x20)-'a'], b|0x20) >= 0 {
				natural++
			}
		case isLetter(a) && strings.IndexByte("_-./:", b) >= 0, isLetter(b) && strings.IndexByte("_-./:", a) >= 0:
			natural++
		}
	}
	return float64(natural) / float64(len(s)-1)
}

// isFiller reports whether a value was typed to stand for a real one. Each sign is too long to
// occur by chance in a random value.
func isFiller(value string) bool {
	if len(value) > 128 {
		value = value[len(value)-128:]
	}
	lower := strings.ToLower(value)
	if containsAny(lower, "example", "sample", "dummy", "placeholder", "redacted", "changeme", "change_me", "change-me", "changeit",
		"your_", "your-", "yourapi", "yourkey", "_here", "-here", "replace", "fake_", "fake-", "xxxxx", "***", "...") {
		return true
	}
	// Repeats and runs, as in 00000000 or abcdef123456.
	patterned := 0
	for i := 2; i < len(lower); i++ {
		if step := lower[i] - lower[i-1]; step <= 1 && step == lower[i-1]-lower[i-2] {
			patterned++
		}
	}
	return patterned*5 >= len(lower)*2
}

// isReference reports whether a value names, locates or encrypts a secret instead of being one.
func isReference(value string) bool {
	return strings.ContainsRune("$%<{[(#@~*", rune(value[0])) || strings.HasPrefix(value, "./") ||
		containsAny(value, "${", "$(", "{{", "://", "ENC(", "ENC[", "classpath:", "file:", "arn:", "vault:") ||
		strings.ContainsAny(value, "([") && wordiness(value) > 0.5 ||
		strings.ContainsFunc(value, func(r rune) bool { return r > '~' })
}

type classes struct{ lower, upper, digit, other int }

func classesOf(value string) (c classes) {
	for _, b := range []byte(value) {
		switch {
		case isLower(b):
			c.lower = 1
		case isUpper(b):
			c.upper = 1
		case isDigit(b):
			c.digit = 1
		case b != '_' && b != '-' && b != '.':
			c.other = 1
		}
	}
	return c
}

// plausibleKey reports whether a value looks machine-made.
func plausibleKey(value string) bool {
	if len(value) < 15 || isReference(value) || isFiller(value) || strings.HasPrefix(value, "pk_") {
		return false
	}
	if strings.HasPrefix(value, "eyJ") && strings.Contains(value, ".") && isSampleJWT(value) {
		return false
	}
	c := classesOf(value)
	return c.lower+c.upper > 0 && c.lower+c.upper+c.digit > 1 && wordiness(value) < 0.55
}

// plausiblePassword reports whether a value looks chosen to be hard to guess, unlike "root" or "admin123".
func plausiblePassword(value string) bool {
	if len(value) < 8 || isReference(value) || isFiller(value) {
		return false
	}
	if containsAny(strings.ToLower(value), "password", "passw0rd", "ssword", "ssw0rd", "test", "demo", "admin", "12345", "qwer") {
		return false
	}
	c := classesOf(value)
	if kinds := c.lower + c.upper + c.digit + c.other; c.digit == 1 && kinds >= 3 {
		return wordiness(value) < 0.55 || kinds == 4
	}
	return c.lower+c.upper > 0 && len(value) >= 10 && wordiness(value) < 0.35
}
