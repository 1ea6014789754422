/* Chooses the values for a property's parameters. */
#ifndef ENGINE_EVAL_BINDING_H
#define ENGINE_EVAL_BINDING_H

#include "engine/eval/evaluator.h"
#include "engine/eval/selection.h"

/* The values that each parameter takes, in one experiment, where no parent fixes it. */
typedef struct {
    const Property *property;
    ValueList *domains;
    const char *missing; /* why a domain is empty, if for lack of a measurement */
} Domains;

/* The map, which starts empty for each experiment, keeps the objects of each class for all properties. */
void domains_make(Domains *domains, Evaluator *evaluator, const Selection *selection, const Property *property,
                  Value experiment, Map *objects);
void domains_free(Domains *domains);
void shared_objects_free(Map *objects);

/* Steps through all combinations, the last parameter fastest. */
typedef struct {
    const Property *property;
    ValueList *choices; /* borrowed from the domains, unless narrowed */
    Value *arguments;
    size_t *positions; /* SIZE_MAX for a parameter that is fixed */
    double count;      /* of combinations */
    bool has_begun;
} Bindings;

/* A parameter with the name of one of the parent's takes that one's value. The parent may be NULL. */
Bindings bindings_begin(const Store *store, const Domains *domains, const Property *parent,
                        const Value *parent_arguments);
/* The only parameter with more than one value, if it has so many; else SIZE_MAX. The other arguments are then set. */
size_t bindings_varying(Bindings *bindings, size_t least_values);
/* Before the first binding: leaves that parameter only these values. */
void bindings_narrow(Bindings *bindings, size_t parameter, ValueList values);
bool bindings_next(Bindings *bindings);
void bindings_end(Bindings *bindings);

/* The region that a binding is about: its first other than rank_basis, else that of its first summary. */
Value binding_location(const Store *store, const Property *property, const Value *arguments);
bool is_rank_basis(const Variable *parameter);

#endif
