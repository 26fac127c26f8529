package dev.waybill.internal.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import dev.waybill.spi.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The names of one type's properties, and which other spellings stand for them. */
final class PropertyNames {
    /** A property whose own properties stand among its owner's. */
    record Unwrapped(JavaType type, NameTransformer names) {}

    private final Class<?> type;
    /** Each name that is read as it is, with its property. They differ for an alias. */
    private final Map<String, String> exact = new LinkedHashMap<>();

    private final Map<String, Set<String>> byFolded = new HashMap<>();
    /** Names that the type has but does not read, or that its unwrapped properties read. */
    private final Set<String> others = ConcurrentHashMap.newKeySet();

    private final List<Unwrapped> unwrapped = new ArrayList<>();
    private final boolean takesAnyName;
    private final boolean ignoresUnknown;
    private @Nullable String subtypeKey;
    private boolean writesOtherNames;
    /** A bit for each first letter, which spares most unknown names the folding. */
    private long initials;

    private PropertyNames(Class<?> type, boolean takesAnyName, boolean ignoresUnknown) {
        this.type = type;
        this.takesAnyName = takesAnyName;
        this.ignoresUnknown = ignoresUnknown;
    }

    static PropertyNames of(DeserializationConfig config, BeanDescription type, BeanDeserializerBuilder builder) {
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        JsonIgnoreProperties.Value ignorals = requireNonNullElse(
                config.getDefaultPropertyIgnorals(type.getBeanClass(), type.getClassInfo()),
                JsonIgnoreProperties.Value.empty());
        PropertyNames names =
                new PropertyNames(type.getBeanClass(), builder.getAnySetter() != null, ignorals.getIgnoreUnknown());
        builder.getProperties().forEachRemaining(property -> {
            NameTransformer unwrapping = property.getMember() == null
                    ? null
                    : annotations.findUnwrappingNameTransformer(property.getMember());
            if (unwrapping != null) {
                names.unwrapped.add(new Unwrapped(property.getType(), unwrapping));
            } else if (!builder.hasIgnorable(property.getName())) {
                names.add(property, config);
            }
        });
        if (builder.getObjectIdReader() != null) {
            names.others.add(builder.getObjectIdReader().propertyName.getSimpleName());
        }
        names.others.addAll(ignorals.getIgnored());
        type.findProperties().forEach(property -> names.addUnread(property.getName()));
        names.others.addAll(type.getIgnoredPropertyNames());
        JsonTypeInfo.Value subtypes = annotations.findPolymorphicTypeInfo(config, type.getClassInfo());
        names.subtypeKey = subtypes == null ? null : SubtypeNames.key(subtypes);
        names.initials |= initial(requireNonNullElse(names.subtypeKey, ""));
        return names;
    }

    /** Lower case, without inner {@code _} and {@code -}. Those at either end mean something, as in {@code _id}. */
    static String fold(String name) {
        int start = 0;
        int end = name.length();
        while (start < end && isSeparator(name.charAt(start))) {
            start++;
        }
        while (end > start && isSeparator(name.charAt(end - 1))) {
            end--;
        }
        StringBuilder folded = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (i < start || i >= end || !isSeparator(c)) {
                folded.append(Character.toLowerCase(c));
            }
        }
        return folded.toString();
    }

    /** These names as they stand in an owner that unwraps the type. */
    PropertyNames renamed(NameTransformer transformer) {
        PropertyNames names = new PropertyNames(type, takesAnyName, true);
        exact.forEach((name, property) -> names.add(transformer.transform(name), transformer.transform(property)));
        others.forEach(name -> names.others.add(transformer.transform(name)));
        return names;
    }

    List<Unwrapped> unwrapped() {
        return unwrapped;
    }

    /** Takes in the names of an unwrapped property, whose deserializer exists only after its owner's. */
    void include(PropertyNames inner) {
        inner.exact.forEach(this::add);
        others.addAll(inner.others);
    }

    boolean ignoresUnknown() {
        return ignoresUnknown;
    }

    /** Whether Jackson reports every other spelling as an unknown name. */
    boolean canStream() {
        return unwrapped.isEmpty() && !writesOtherNames;
    }

    /** Whether an object that matches none of the names must be a message of some other kind. */
    boolean needsAMatch() {
        return !ignoresUnknown && !takesAnyName && !exact.isEmpty();
    }

    boolean isEmpty() {
        return exact.isEmpty() && !takesAnyName;
    }

    boolean isSubtypeKey(String name) {
        return name.equals(subtypeKey);
    }

    boolean has(String name) {
        return exact.containsKey(name) || others.contains(name);
    }

    boolean isMisspelled(String name) {
        if (takesAnyName || (initials & initial(name)) == 0 || has(name)) {
            return false;
        }
        String folded = fold(name);
        return byFolded.containsKey(folded)
                || (subtypeKey != null && !isSubtypeKey(name) && folded.equals(fold(subtypeKey)));
    }

    /** The properties that a name may stand for. */
    Set<String> meanings(String name) {
        String property = exact.get(name);
        if (property != null) {
            return Set.of(property);
        }
        return takesAnyName || others.contains(name) ? Set.of() : byFolded.getOrDefault(fold(name), Set.of());
    }

    /** The fields, with each other spelling replaced by its property's name, or dropped if the exact name is there too. */
    Map<String, JsonNode> respell(Map<String, JsonNode> fields) throws Refusal {
        Set<String> present = new HashSet<>();
        fields.keySet().forEach(name -> present.add(exact.get(name)));
        Map<String, JsonNode> respelled = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> field : fields.entrySet()) {
            String name = field.getKey();
            Set<String> meanings = meanings(name);
            if (meanings.isEmpty() || exact.containsKey(name)) {
                respelled.put(name, field.getValue());
            } else if (!present.containsAll(meanings)) {
                if (meanings.size() > 1) {
                    throw new Refusal("the name could mean any of " + meanings + "; spell it exactly").at(type, name);
                }
                String property = meanings.iterator().next();
                if (respelled.put(property, field.getValue()) != null) {
                    throw new Refusal("two other spellings of this name are present; send one").at(type, property);
                }
            }
        }
        return respelled;
    }

    Refusal noMatch(String firstName) {
        return new Refusal("neither '" + Text.line(firstName.substring(0, Math.min(firstName.length(), 40)))
                + "' nor any other name is a property of " + type.getSimpleName()
                + "; send it without an envelope, or declare the envelope's type. It has "
                + new LinkedHashSet<>(exact.values()));
    }

    private void add(SettableBeanProperty property, DeserializationConfig config) {
        add(property.getName(), property.getName());
        property.findAliases(config).forEach(alias -> add(alias.getSimpleName(), property.getName()));
        TypeDeserializer subtypes = property.getValueTypeDeserializer();
        if (subtypes != null && subtypes.getTypeInclusion() == JsonTypeInfo.As.EXTERNAL_PROPERTY) {
            add(subtypes.getPropertyName(), subtypes.getPropertyName());
        }
    }

    private void add(String name, String property) {
        exact.putIfAbsent(name, property);
        initials |= initial(name);
        byFolded.computeIfAbsent(fold(name), folded -> new TreeSet<>()).add(property);
    }

    /** The getters of {@code isGift} and {@code eMail} write {@code gift} and {@code email}, which must be read back. */
    private void addUnread(String name) {
        if (exact.containsKey(name)) {
            return;
        }
        Set<String> read = byFolded.getOrDefault(fold(name), byFolded.get("is" + fold(name)));
        if (read == null) {
            others.add(name);
        } else {
            byFolded.putIfAbsent(fold(name), read);
            initials |= initial(name);
            writesOtherNames = true;
        }
    }

    private static boolean isSeparator(char c) {
        return c == '_' || c == '-';
    }

    private static long initial(String name) {
        return name.isEmpty() ? 0 : 1L << (Character.toLowerCase(name.charAt(0)) % Long.SIZE);
    }
}
