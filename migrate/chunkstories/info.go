package chunkstories

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// infoKeys are the members of worldInfo.json, all of them strings.
var infoKeys = []string{"internalName", "name", "description", "seed", "size", generatorKey}

const (
	generatorKey      = "generatorName"
	firstGeneratorKey = "worldgen"
	lastGeneratorKey  = "generator"
)

// parseInfo reads an info file of any age: a JSON object, or "key: value" lines.
// What worldInfo.json also has gets the name that it has there.
func parseInfo(text string) (info value, err error) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		info, err = parseJSON(text)
	} else {
		info = parseInfoLines(text)
	}
	known := append([]string{firstGeneratorKey, lastGeneratorKey}, infoKeys...)
	for i, key := range info.keys {
		key = strings.TrimSpace(key)
		if k := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, key) }); k >= 0 {
			key = known[k]
		}
		info.keys[i] = key
	}
	info.rename(lastGeneratorKey, generatorKey)
	info.rename(firstGeneratorKey, generatorKey)
	return info, err
}

// parseInfoLines passes over comments and lines without a key, as the game does.
func parseInfoLines(text string) value {
	info := value{kind: objectKind}
	for _, line := range lines(text) {
		if key, rest, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(strings.TrimSpace(key), "#") {
			info.keys, info.items = append(info.keys, key), append(info.items, textValue(strings.TrimSpace(rest)))
		}
	}
	return info
}

func sizeOf(info *value) (size, error) {
	name := info.get("size")
	if name.kind != textKind {
		return "", errors.New("it names no size")
	}
	return parseSize(name.text)
}

// completeInfo adds what the game needs and info lacks, and sets the size.
func completeInfo(info *value, name string, s size) {
	defaults := map[string]string{"internalName": name, "name": name, "seed": "0", generatorKey: "blank"}
	for _, key := range infoKeys {
		if info.get(key).kind == nullKind {
			info.set(key, textValue(defaults[key]))
		}
	}
	info.set("size", textValue(string(s)))
}

func describe(s size) string { return fmt.Sprintf("%s, %d blocks across", s, s.blocks()) }
