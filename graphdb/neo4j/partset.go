package neo4j

// A partSet has one byte for each part number, 1 for a member, so that Cypher tests a
// relationship with $set[r.part] = 1. Numbers of dropped parts are used again, which keeps it short.
type partSet []byte

func readPartSet(value any) partSet {
	set, _ := value.([]byte)
	return set
}

func (s partSet) has(number int) bool { return number < len(s) && s[number] == 1 }

func (s *partSet) add(number int) {
	for len(*s) <= number {
		*s = append(*s, 0)
	}
	(*s)[number] = 1
}

func (s partSet) numbers() []int {
	numbers := []int{}
	for number := range s {
		if s.has(number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (s partSet) combine(other partSet, keep func(inS, inOther bool) bool) partSet {
	set := partSet{}
	for number := range max(len(s), len(other)) {
		if keep(s.has(number), other.has(number)) {
			set.add(number)
		}
	}
	return set
}

func (s partSet) union(other partSet) partSet {
	return s.combine(other, func(a, b bool) bool { return a || b })
}

func (s partSet) without(other partSet) partSet {
	return s.combine(other, func(a, b bool) bool { return a && !b })
}

func (s partSet) differing(other partSet) partSet {
	return s.combine(other, func(a, b bool) bool { return a != b })
}

// param is never nil, and has the type that the driver sends as a byte array.
func (s partSet) param() []byte {
	if s == nil {
		return []byte{}
	}
	return s
}
