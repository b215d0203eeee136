import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Knaves, the trick-taking game of ../knaves.py. It knows nothing of botsys. */
class Knaves {
    static final int SEATS = 4;
    static final String RANKS = "789TJQKA", SUITS = "CDHS";
    static final char TRUMPS = 'S', NO_SUIT = ' ';
    static final Map<String, Integer> PENALTY = Map.of("JH", 4, "JD", 3, "JC", 2, "JS", 1);
    static final Comparator<String> IN_ORDER =
            Comparator.comparingInt(card -> 8 * suit(card) + RANKS.indexOf(card.charAt(0)));

    List<List<String>> hands = new ArrayList<>();
    int leader;
    List<String> trick = new ArrayList<>(), played = new ArrayList<>();
    int[] points = new int[SEATS];

    /** For each seat, the suits that it has failed to follow. */
    String[] voids = {"", "", "", ""};

    record View(List<String> hand, List<String> trick, List<String> played, int[] points) {}

    static Knaves deal(Random rng) {
        List<String> deck = new ArrayList<>();
        for (char suit : SUITS.toCharArray()) {
            for (char rank : RANKS.toCharArray()) deck.add("" + rank + suit);
        }
        Collections.shuffle(deck, rng);
        Knaves table = new Knaves();
        for (int seat = 0; seat < SEATS; seat++) {
            table.hands.add(new ArrayList<>(deck.subList(8 * seat, 8 * seat + 8)));
            table.hands.get(seat).sort(IN_ORDER);
        }
        table.leader = rng.nextInt(SEATS);
        return table;
    }

    static char suit(String card) {
        return card.charAt(1);
    }

    static int penalty(String card) {
        return PENALTY.getOrDefault(card, 0);
    }

    /** How cards rank in a trick that was led with this suit. */
    static Comparator<String> byStrength(char led) {
        return Comparator.comparingInt(
                card ->
                        RANKS.indexOf(card.charAt(0))
                                + (suit(card) == TRUMPS ? 20 : suit(card) == led ? 10 : 0));
    }

    int seat() {
        return (leader + trick.size()) % SEATS;
    }

    /** None, once the game is over. */
    List<String> playable() {
        List<String> following = new ArrayList<>(hands.get(seat()));
        following.removeIf(card -> trick.isEmpty() || suit(card) != suit(trick.get(0)));
        return following.isEmpty() ? hands.get(seat()) : following;
    }

    void play(String card) {
        char led = suit(trick.isEmpty() ? card : trick.get(0));
        hands.get(seat()).remove(card);
        if (suit(card) != led) voids[seat()] += led;
        trick.add(card);
        if (trick.size() < SEATS) return;
        leader = (leader + trick.indexOf(Collections.max(trick, byStrength(led)))) % SEATS;
        points[leader] += 1;
        for (String each : trick) points[leader] -= penalty(each);
        played.addAll(trick);
        trick.clear();
    }

    View observe(int seat) {
        return new View(hands.get(seat), trick, played, points);
    }

    Knaves copy() {
        Knaves copy = new Knaves();
        for (List<String> hand : hands) copy.hands.add(new ArrayList<>(hand));
        copy.leader = leader;
        copy.trick.addAll(trick);
        copy.played.addAll(played);
        copy.points = points.clone();
        copy.voids = voids.clone();
        return copy;
    }

    /** Deal the rivals' cards again, and give nobody a suit that they are known to be out of. */
    void resample(int seat, Random rng) {
        List<String> hidden = new ArrayList<>();
        int[] sizes = new int[SEATS], takers = new int[SUITS.length()];
        for (int rival = 0; rival < SEATS; rival++) {
            if (rival == seat) continue;
            hidden.addAll(hands.get(rival));
            sizes[rival] = hands.get(rival).size();
            for (int suit = 0; suit < takers.length; suit++) {
                if (voids[rival].indexOf(SUITS.charAt(suit)) < 0) takers[suit]++;
            }
        }
        Comparator<String> byTakers = Comparator.comparingInt(c -> takers[SUITS.indexOf(suit(c))]);
        hidden.sort(byTakers.thenComparing(IN_ORDER));
        do {
            for (int rival = 0; rival < SEATS; rival++) {
                if (rival != seat) hands.get(rival).clear();
            }
        } while (!hidden.stream().allMatch(card -> give(card, sizes, rng)));
        for (List<String> hand : hands) hand.sort(IN_ORDER);
    }

    /** To a seat that may hold the card, by how much room each has left. False if none has any. */
    private boolean give(String card, int[] sizes, Random rng) {
        int taker = -1, total = 0;
        for (int seat = 0; seat < SEATS; seat++) {
            int room = sizes[seat] - hands.get(seat).size();
            if (room <= 0 || voids[seat].indexOf(suit(card)) >= 0) continue;
            total += room;
            if (rng.nextInt(total) < room) taker = seat;
        }
        return taker >= 0 && hands.get(taker).add(card);
    }

    /** Take a clean trick as cheaply as possible. Duck any other, with a jack if there is one. */
    String careful() {
        List<String> cards = new ArrayList<>(playable());
        cards.sort(byStrength(NO_SUIT));
        List<String> plain = new ArrayList<>(cards);
        if (!PENALTY.keySet().containsAll(cards)) plain.removeAll(PENALTY.keySet());
        if (trick.isEmpty()) return plain.get(0);
        Comparator<String> strength = byStrength(suit(trick.get(0)));
        String top = Collections.max(trick, strength);
        for (String card : plain) {
            boolean wins = strength.compare(card, top) > 0;
            if (wins && Collections.disjoint(trick, PENALTY.keySet())) return card;
        }
        cards.removeIf(card -> strength.compare(card, top) >= 0);
        if (cards.isEmpty()) return plain.get(0);
        return Collections.max(cards, Comparator.comparingInt(Knaves::penalty));
    }
}
