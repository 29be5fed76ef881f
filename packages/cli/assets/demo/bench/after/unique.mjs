const words = Array.from({ length: 3000 }, (_, index) => `word${index % 1500}`);

// The regression: a search of the whole list for every word.
export function run() {
  return words.filter((word, index) => words.indexOf(word) === index);
}
