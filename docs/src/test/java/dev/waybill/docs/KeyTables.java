package dev.waybill.docs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TableRow;
import org.commonmark.node.Code;
import org.commonmark.node.Node;

/** Reads the tables of keys: those whose first heading gives a prefix under {@code waybill.}. */
final class KeyTables {
    private KeyTables() {}

    /** Each key, without its {@code <name>}, with its default if that is a plain value, or else an empty text. */
    static Map<String, String> of(String page) {
        Map<String, String> keys = new TreeMap<>();
        for (TableBlock table : Page.named(page).find(TableBlock.class)) {
            List<TableRow> rows = Page.find(table, TableRow.class);
            List<String> heading = spans(rows.get(0).getFirstChild());
            if (heading.size() == 1 && heading.get(0).matches("waybill\\.(.+\\.)?")) {
                String prefix = heading.get(0).replaceAll("<\\w+>\\.", "");
                rows.stream().skip(1).forEach(row -> add(prefix, Page.find(row, TableCell.class), keys));
            }
        }
        return keys;
    }

    private static void add(String prefix, List<TableCell> row, Map<String, String> keys) {
        List<String> names = names(row.get(0));
        String[] defaults = Page.text(row.get(1)).split(", ", -1);
        for (int i = 0; i < names.size(); i++) {
            String value = defaults.length == names.size() ? defaults[i] : "";
            boolean plain = value.matches("\\d+") || spans(row.get(1)).contains(value);
            keys.put(prefix + names.get(i), plain ? value : "");
        }
    }

    /** A span that starts with a hyphen, as in "a {@code -password} for each", extends every name before it. */
    private static List<String> names(TableCell cell) {
        List<String> names = new ArrayList<>();
        for (String span : spans(cell)) {
            names.addAll(
                    span.startsWith("-")
                            ? names.stream().map(name -> name + span).toList()
                            : List.of(span));
        }
        return names;
    }

    private static List<String> spans(Node cell) {
        return Page.find(cell, Code.class).stream().map(Code::getLiteral).toList();
    }
}
