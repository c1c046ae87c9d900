//! A map's objects: their pictures, their properties, and the events that their classes name.

use super::art::{Art, Flips, Spot};
use crate::atlas::Item;
use crate::level::Model;
use anyhow::{Context, Result, ensure};
use retrohal_core::events::{EventSet, EventWord, jj2, places};
use retrohal_core::tiles::description::{MapObject, Placed};
use retrohal_hal::{IVec2, Rect, Size, Vec2, vec2};
use tiled::{DrawOrder, Object, ObjectAlignment, ObjectData, ObjectLayer, ObjectShape, Properties, PropertyValue};

/// So that `Red Spring`, `red_spring` and `RedSpring` are one name.
pub fn simplified(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Each property as text. A class's members are `name.member`, and a list's items `name.0` and so on.
fn texts(properties: &Properties) -> Vec<(String, String)> {
    fn add(name: String, value: &PropertyValue, all: &mut Vec<(String, String)>) {
        let text = match value {
            PropertyValue::BoolValue(value) => value.to_string(),
            PropertyValue::FloatValue(value) => value.to_string(),
            PropertyValue::IntValue(value) => value.to_string(),
            PropertyValue::ObjectValue(value) => value.to_string(),
            PropertyValue::ColorValue(c) => format!("#{:02x}{:02x}{:02x}{:02x}", c.alpha, c.red, c.green, c.blue),
            PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => text.clone(),
            PropertyValue::ListValue(items) => {
                return items.iter().enumerate().for_each(|(index, item)| add(format!("{name}.{index}"), item, all));
            }
            PropertyValue::ClassValue { properties, .. } => {
                return properties.iter().for_each(|(key, value)| add(format!("{name}.{key}"), value, all));
            }
        };
        all.push((name, text));
    }
    let mut all = Vec::new();
    properties.iter().for_each(|(name, value)| add(name.clone(), value, &mut all));
    all.sort();
    all
}

pub fn property(properties: &Properties, name: &str) -> Option<String> {
    texts(properties).into_iter().find(|(key, _)| simplified(key) == simplified(name)).map(|(_, text)| text)
}

/// The event that a class names, or that an `event_id` property numbers, with the properties as its parameters.
pub fn event(class: &str, properties: &Properties, set: EventSet) -> Result<Option<EventWord>> {
    let named = |name: &str| set.table().iter().find(|kind| simplified(kind.name) == simplified(name));
    let number = property(properties, "event_id")
        .map(|text| text.trim().parse().context("its `event_id` must be from 1 to 255"))
        .transpose()?;
    let Some(id) = number.or(named(class).map(|kind| kind.id)) else { return Ok(None) };
    let mut word = u32::from(id);
    for (field, shift) in places(set.table().iter().find(|kind| kind.id == id).map_or(&[], |kind| kind.fields)) {
        let Some(text) = property(properties, field.name) else { continue };
        let value = text
            .trim()
            .parse()
            .ok()
            .or(text.parse::<bool>().ok().map(i32::from))
            .or(named(&text).map(|kind| kind.id.into()));
        let fitting = value.filter(|&value| field.read(EventWord(field.write(value, shift)), shift) == value);
        word |= field.write(
            fitting.with_context(|| {
                format!("its `{}`, {text}, is not a whole number of {} bits", field.name, field.bits)
            })?,
            shift,
        );
    }
    Ok(Some(EventWord(word)))
}

fn box_size(shape: &ObjectShape) -> Vec2 {
    match *shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height }
        | ObjectShape::Text { width, height, .. } => vec2(width, height),
        _ => Vec2::ZERO,
    }
}

/// Whether a shape holds a point.
pub fn covers(object: &ObjectData, point: Vec2) -> bool {
    let (at, size) = (
        Vec2::from_angle(-object.rotation.to_radians()).rotate(point - vec2(object.x, object.y)),
        box_size(&object.shape),
    );
    match &object.shape {
        ObjectShape::Rect { .. } => at.cmpge(Vec2::ZERO).all() && at.cmplt(size).all(),
        ObjectShape::Ellipse { .. } => (at / size * 2.0 - 1.0).length_squared() <= 1.0,
        ObjectShape::Capsule { .. } => {
            let radius = size.min_element() / 2.0;
            at.distance(at.max(Vec2::splat(radius)).min(size - radius)) <= radius
        }
        ObjectShape::Polygon { points } => {
            let edges = points.iter().zip(points.iter().cycle().skip(1)).map(|(&a, &b)| (Vec2::from(a), Vec2::from(b)));
            edges
                .filter(|(a, b)| (a.y > at.y) != (b.y > at.y) && at.x < a.x + (b.x - a.x) * (at.y - a.y) / (b.y - a.y))
                .count()
                % 2
                == 1
        }
        ObjectShape::Polyline { points } => points.windows(2).any(|pair| {
            let (from, along) = (Vec2::from(pair[0]), Vec2::from(pair[1]) - Vec2::from(pair[0]));
            at.distance(from + along * ((at - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)) <= 1.0
        }),
        _ => false,
    }
}

/// The point of an object that is at its position, from 0 to 1 across and down.
fn pivot(object: &Object) -> Vec2 {
    use ObjectAlignment::*;
    let alignment = object.get_tile().map_or(TopLeft, |tile| tile.get_tileset().object_alignment);
    let places = [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight];
    places
        .iter()
        .position(|&place| place == alignment)
        .map_or(Vec2::Y, |index| vec2((index % 3) as f32, (index / 3) as f32) / 2.0)
}

/// Its class and properties, with those of its tile under its own.
fn class_and_properties(object: &Object) -> (String, Properties) {
    let tile = object.get_tile().and_then(|tile| tile.get_tile());
    let (class, mut properties) =
        tile.map(|tile| (tile.user_type.clone(), tile.properties.clone())).unwrap_or_default();
    properties.extend(object.properties.clone());
    (if object.user_type.is_empty() { class } else { object.user_type.clone() }, properties)
}

/// The pictures of a layer's tile objects. One that is an event is the game's to draw.
pub fn pictures(layer: ObjectLayer, origin: Vec2, art: &mut Art, pictures: &mut Vec<Item>) -> Result<Vec<Placed>> {
    let mut objects: Vec<_> = layer.objects().filter(|object| object.visible).collect();
    if layer.draw_order == DrawOrder::TopDown {
        objects.sort_by(|a, b| a.y.total_cmp(&b.y));
    }
    let mut placed = Vec::new();
    for object in objects {
        let (class, properties) = class_and_properties(&object);
        let Some(tile) = object.get_tile().filter(|_| matches!(event(&class, &properties, art.event_set()), Ok(None)))
        else {
            continue;
        };
        let spot = Spot {
            at: vec2(object.x, object.y) - origin,
            pivot: pivot(&object),
            size: Some(box_size(&object.shape)),
            rotation: object.rotation.to_radians(),
            opacity: object.opacity,
        };
        placed.extend(art.place(
            tile.get_tileset(),
            tile.id(),
            Flips { x: tile.flip_h, y: tile.flip_v, diagonal: tile.flip_d },
            spot,
            pictures,
        )?);
    }
    Ok(placed)
}

/// Keeps an object, and puts its event in its cells: every one that a plain rectangle covers, or else its middle one.
pub fn add(object: &Object, origin: Vec2, cells: Size, tile: Size, model: &mut Model) -> Result<()> {
    let (turn, size) = (Vec2::from_angle(object.rotation.to_radians()), box_size(&object.shape));
    let placed = |point: Vec2| vec2(object.x, object.y) - origin + turn.rotate(point);
    let points: Vec<Vec2> = match &object.shape {
        ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => {
            points.iter().map(|&point| placed(point.into())).collect()
        }
        _ => Vec::new(),
    };
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| placed((corner - pivot(object)) * size));
    let outline = if points.is_empty() { &corners[..] } else { &points };
    let [min, max] =
        [Vec2::min, Vec2::max].map(|bound| outline.iter().copied().fold(outline[0], bound).round().as_ivec2());
    let (area, (class, properties)) = (Rect::from_corners(min, max), class_and_properties(object));

    let info = &mut model.info;
    if let Some(mut word) = event(&class, &properties, info.event_set)? {
        if let Some(text) = property(&properties, "text").filter(|_| word.id() == jj2::TEXT) {
            ensure!(info.texts.len() < 256, "a level may have at most 256 texts");
            word = EventWord::new(jj2::TEXT, jj2::Text { id: info.texts.len() as u8, ..word.parameters() });
            info.texts.push(text);
        }
        let (tile, middle) = (tile.as_ivec2(), min.saturating_add(area.size() / 2));
        let covered = Rect::from_corners(
            min.saturating_add(tile / 2).div_euclid(tile),
            max.saturating_add(tile / 2).div_euclid(tile),
        );
        let one = Rect::from_corners(IVec2::ZERO, IVec2::ONE).moved(middle.div_euclid(tile));
        let covered =
            if covered.is_empty() || object.get_tile().is_some() { one } else { covered }.intersection(cells.into());
        for (x, y) in (covered.top..covered.bottom).flat_map(|y| (covered.left..covered.right).map(move |x| (x, y))) {
            model.events.insert((y * i32::from(cells.width) + x) as u32, word);
        }
        if word.id() == jj2::START {
            info.start.get_or_insert(middle.into());
        }
    }
    info.objects.push(MapObject {
        name: object.name.clone(),
        class,
        area,
        points: points.into_iter().map(Into::into).collect(),
        properties: texts(&properties),
    });
    Ok(())
}
