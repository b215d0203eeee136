import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Speaks botsys's engine protocol for Knaves. See docs/engines.md. */
public class Engine {
    record Slot(Knaves table, Random rng) {}

    record Decision(String kind, String name, List<String> options) {}

    record Position(int seat, Decision decision, int[] scores) {}

    static final Gson JSON = new GsonBuilder().serializeNulls().create();
    static final Map<Integer, Slot> SLOTS = new HashMap<>();

    public static void main(String[] arguments) throws IOException {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err); // So that the rules may print.
        for (String line; (line = requests.readLine()) != null; ) {
            List<String> answers = new ArrayList<>();
            for (JsonElement call : JsonParser.parseString(line).getAsJsonArray()) {
                try {
                    answers.add(JSON.toJson(answer(call.getAsJsonArray())));
                } catch (RuntimeException error) {
                    answers.add(JSON.toJson(Map.of("error", error + " at " + origin(error))));
                }
            }
            replies.println(answers);
        }
    }

    static Object answer(JsonArray call) {
        String name = call.get(0).getAsString();
        if (name.equals("hello")) {
            return Map.of(
                    "protocol", 1,
                    "name", "knaves",
                    "players", List.of(Knaves.SEATS, Knaves.SEATS),
                    "strategies", List.of("careful"),
                    "calls", List.of("copy", "resample", "load"));
        }
        int slot = call.get(1).getAsInt();
        Slot own = SLOTS.get(slot);
        switch (name) {
            case "deal" -> {
                Random rng = seeded(call.get(4));
                return keep(slot, Knaves.deal(rng), rng);
            }
            case "apply" -> {
                // Knaves has no luck after the deal. A game with dice would hand `rng` on.
                Random rng = call.get(3).isJsonNull() ? own.rng : seeded(call.get(3));
                own.table.play(call.get(2).getAsString());
                return keep(slot, own.table, rng);
            }
            case "observe" -> {
                return Map.of("view", own.table.observe(call.get(2).getAsInt()));
            }
            case "copy" -> {
                SLOTS.put(slot, new Slot(SLOTS.get(call.get(2).getAsInt()).table.copy(), null));
                return Map.of();
            }
            case "resample" -> {
                own.table.resample(call.get(2).getAsInt(), seeded(call.get(3)));
                return keep(slot, own.table, null);
            }
            case "load" -> {
                return keep(slot, JSON.fromJson(call.get(2), Knaves.class), null);
            }
            case "choose" -> {
                return Map.of("action", own.table.careful());
            }
            default -> throw new IllegalArgumentException("unknown call " + name);
        }
    }

    /** Put a table in a slot, and describe it. */
    static Position keep(int slot, Knaves table, Random rng) {
        SLOTS.put(slot, new Slot(table, rng));
        List<String> cards = table.playable();
        Decision decision = cards.isEmpty() ? null : new Decision("multiple-choice", "play", cards);
        return new Position(table.seat(), decision, table.points);
    }

    static Random seeded(JsonElement seed) {
        return new Random(Long.parseUnsignedLong(seed.getAsString()));
    }

    /** The innermost frame that is not the JDK's. */
    static String origin(Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null) return frame.toString();
        }
        return "an unknown line";
    }
}
