// Suggested words, and candidates for the false-positive search.

export const WORDS = `cat dog owl elk yak hen fox bee ant bat cod eel emu gnu jay ram
  otter heron zebra tiger koala lemur llama moose panda raven robin shark sheep sloth snail squid
  swan toad trout whale wolf wren badger beaver bison camel crab crane deer dove duck eagle falcon
  ferret finch frog gecko goat goose hare hawk horse lion lynx mole moth mouse newt puffin seal
  apple apricot basil bean berry bread butter carrot cherry cocoa date fig garlic ginger grape
  honey kiwi leek lemon lime mango melon mint nutmeg oat olive onion orange peach pear pepper plum
  radish rice sage thyme tomato walnut acorn alder aspen birch cedar clover daisy elm fern hazel
  holly iris ivy larch lily maple moss oak pine poppy reed rose tulip willow anchor attic barn
  basket bell bench boat book bridge brush button candle castle chair clock cloud coast comet coral
  creek desert drum dune ember engine feather field flute forest garden glacier harbour harp hill
  island jacket kettle kite ladder lagoon lake lantern letter magnet marble meadow mirror moon
  needle ocean orbit paper pebble pencil piano pillow planet pocket quartz rain ribbon river rocket
  saddle shadow shell snow spoon star stone storm summit table thunder tower train tunnel valley
  violin wagon wave window winter`.split(/\s+/);

const PAIRS = WORDS.flatMap((first) => WORDS.map((second) => `${first}-${second}`));
const CANDIDATES = new Set([...WORDS, ...PAIRS]);

/** @param {string[]} added */
export const listUnusedWords = (added) => [...CANDIDATES.difference(new Set(added))];

/**
 * The first candidate that is a false positive.
 * @param {{ contains(word: string): boolean }} filter
 * @param {string[]} added
 * @param {string} [after] the search resumes after this false positive
 * @returns {{ word?: string, triedCount: number }}
 */
export function findFalsePositive(filter, added, after) {
  const absent = listUnusedWords(added);
  const start = after && filter.contains(after) ? absent.indexOf(after) + 1 : 0;
  const order = [...absent.slice(start), ...absent.slice(0, start)];
  const index = order.findIndex((word) => filter.contains(word));
  return index < 0 ? { triedCount: order.length } : { word: order[index], triedCount: index + 1 };
}
