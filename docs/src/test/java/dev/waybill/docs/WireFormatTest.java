package dev.waybill.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Reasons;
import dev.waybill.spi.Wire;
import java.lang.reflect.Field;
import java.util.List;
import org.commonmark.node.Code;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireFormatTest {
    @ParameterizedTest
    @ValueSource(classes = {Wire.class, Reasons.class})
    void thePageNamesEverySharedHeaderAndReason(Class<?> constants) throws IllegalAccessException {
        List<String> named = Page.named("wire-format").find(Code.class).stream()
                .map(Code::getLiteral)
                .toList();

        for (Field field : constants.getFields()) {
            if (field.get(null) instanceof String name) {
                assertThat(named).contains(name);
            }
        }
    }
}
