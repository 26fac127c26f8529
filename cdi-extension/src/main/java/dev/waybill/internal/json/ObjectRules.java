package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the rules for names and missing values to the objects of one type. */
final class ObjectRules extends SubtypeNames {
    private static final long serialVersionUID = 1L;

    private final transient PropertyNames names;
    private final transient MissingValues missing;
    /** Whether the object is the payload, or an element of it, and not the value of some property. */
    private final boolean top;

    private final boolean streams;

    ObjectRules(BeanDeserializerBase bean, PropertyNames names, MissingValues missing) {
        // Jackson reports no unknown name beside an external subtype name.
        this(bean, names, missing, false, names.canStream() && !hasExternalSubtypeName(bean));
    }

    private ObjectRules(
            JsonDeserializer<?> bean, PropertyNames names, MissingValues missing, boolean top, boolean streams) {
        super(bean);
        this.names = names;
        this.missing = missing.of(bean);
        this.top = top;
        this.streams = streams;
    }

    /** The rules inside a deserializer, if it has them. */
    static @Nullable ObjectRules in(@Nullable JsonDeserializer<?> deserializer) {
        return deserializer == null || deserializer instanceof ObjectRules
                ? (ObjectRules) deserializer
                : in(deserializer.getDelegatee());
    }

    PropertyNames names() {
        return names;
    }

    MissingValues missing() {
        return missing;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> bean) {
        return new ObjectRules(bean, names, missing, top, streams);
    }

    @Override
    public void resolve(DeserializationContext context) throws JsonMappingException {
        super.resolve(context);
        for (PropertyNames.Unwrapped property : names.unwrapped()) {
            ObjectRules inner = in(context.findNonContextualValueDeserializer(property.type()));
            if (inner != null) {
                names.include(inner.names.renamed(property.names()));
            }
        }
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property)
            throws JsonMappingException {
        JsonDeserializer<?> bean = super.createContextual(context, property).getDelegatee();
        boolean skipsUnknown = property != null
                && property.getMember() != null
                && context.getAnnotationIntrospector()
                        .findPropertyIgnoralByName(context.getConfig(), property.getMember())
                        .getIgnoreUnknown();
        return new ObjectRules(bean, names, missing, property == null && names.needsAMatch(), streams && !skipsUnknown);
    }

    @Override
    public JsonDeserializer<Object> unwrappingDeserializer(NameTransformer transformer) {
        return new ObjectRules(
                _delegatee.unwrappingDeserializer(transformer),
                names.renamed(transformer),
                missing.renamed(transformer),
                false,
                false);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        if (!TreeParser.isAtObject(parser)) {
            return parser.hasToken(JsonToken.START_ARRAY)
                    ? missing.read(_delegatee, parser, context)
                    : readScalar(parser, context);
        }
        boolean streaming = streams && !(parser instanceof TreeParser) && JsonReader.isFirstPass(context);
        return streaming && (!top || skipToAMatch(parser, context))
                ? missing.read(_delegatee, parser, context)
                : readWhole(TreeParser.readFields(parser, context), parser, context);
    }

    /** Passes over unknown names. False if it stops at one that needs a closer look. */
    private boolean skipToAMatch(JsonParser parser, DeserializationContext context) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            parser.nextToken();
        }
        String first = null;
        for (; parser.hasToken(JsonToken.FIELD_NAME); parser.nextToken()) {
            String name = parser.currentName();
            if (names.has(name)) {
                return true;
            }
            if (names.isMisspelled(name) || context.isEnabled(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)) {
                return false;
            }
            first = first == null && !names.isSubtypeKey(name) ? name : first;
            parser.nextToken();
            parser.skipChildren();
        }
        if (first != null) {
            throw names.noMatch(first);
        }
        return true;
    }

    private Object readWhole(Map<String, JsonNode> written, JsonParser parser, DeserializationContext context)
            throws IOException {
        Map<String, JsonNode> fields = names.respell(written);
        if (JsonReader.isFirstPass(context) && fields.keySet().stream().anyMatch(names::isMisspelled)) {
            // Only a subtype's name is left misspelled, and the subtype was chosen without it.
            throw new JsonReader.NeedsSecondPass();
        }
        if (top && fields.keySet().stream().noneMatch(names::has)) {
            for (String name : fields.keySet()) {
                if (!names.isSubtypeKey(name)) {
                    throw names.noMatch(name);
                }
            }
        }
        missing.fill(fields, names);
        try (JsonParser whole = TreeParser.over(fields, parser)) {
            return missing.read(_delegatee, whole, context);
        }
    }

    /** A class whose constructor takes its one property can also be sent as that value alone. */
    private Object readScalar(JsonParser parser, DeserializationContext context) throws IOException {
        if (_delegatee instanceof BeanDeserializerBase bean && bean.getObjectIdReader() == null) {
            SettableBeanProperty[] arguments = bean.getValueInstantiator().getFromObjectArguments(context.getConfig());
            if (arguments != null && arguments.length == 1 && ImpliedAnnotations.isImplied(arguments[0])) {
                Object value = arguments[0].deserialize(parser, context);
                return bean.getValueInstantiator().createFromObjectWith(context, new Object[] {value});
            }
        }
        return _delegatee.deserialize(parser, context);
    }

    private static boolean hasExternalSubtypeName(BeanDeserializerBase bean) {
        for (Iterator<SettableBeanProperty> properties = bean.properties(); properties.hasNext(); ) {
            TypeDeserializer subtypes = properties.next().getValueTypeDeserializer();
            if (subtypes != null && subtypes.getTypeInclusion() == JsonTypeInfo.As.EXTERNAL_PROPERTY) {
                return true;
            }
        }
        return false;
    }
}
