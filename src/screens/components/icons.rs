//! The icons of buttons.

use std::f32::consts::TAU;

use crate::media::ColorRole;
use crate::render::{Primitive, Rect};
use crate::ui::{Node, Painter, TextStyle};

#[derive(Clone, Copy)]
pub enum Icon {
    /// The flag is whether sound is on.
    Speaker(bool),
    QuestionMark,
    Gear,
    Pause,
    Play,
}

/// The side length in units of the square in which an icon's points lie.
const ICON_SIZE: f32 = 24.0;

pub fn build_menu_icon<M>() -> Node<M> {
    Node::from_paint_fn(|painter, rect| {
        let bar = rect.centered(painter.to_pixels(20.0), painter.to_pixels(2.5).max(1));
        for direction in [-1, 0, 1] {
            painter.fill_rect(bar.translated(0, direction * painter.to_pixels(6.0)), 1.0, ColorRole::ButtonText);
        }
    })
}

impl Icon {
    pub fn into_node<M>(self) -> Node<M> {
        Node::from_paint_fn(move |painter, rect| match self {
            Self::Speaker(is_on) => paint_speaker(painter, rect, is_on),
            Self::QuestionMark => painter.draw_text(rect, "?", TextStyle::new(19.0, ColorRole::Text).bold().centered()),
            Self::Gear => paint_gear(painter, rect),
            Self::Pause => {
                let bar = rect.centered(painter.to_pixels(4.0), painter.to_pixels(15.0));
                for direction in [-1, 1] {
                    painter.fill_rect(bar.translated(direction * painter.to_pixels(4.0), 0), 1.0, ColorRole::Text);
                }
            }
            Self::Play => paint_polyline(painter, rect, &[[7.0, 5.0], [19.0, 12.0], [7.0, 19.0], [7.0, 5.0]]),
        })
    }
}

fn paint_speaker(painter: &mut Painter, rect: Rect, is_on: bool) {
    let cone = [[2.0, 9.0], [6.0, 9.0], [11.0, 5.0], [11.0, 19.0], [6.0, 15.0], [2.0, 15.0], [2.0, 9.0]];
    paint_polyline(painter, rect, &cone);
    if is_on {
        paint_polyline(painter, rect, &[[15.0, 9.0], [16.0, 11.0], [16.0, 13.0], [15.0, 15.0]]);
        paint_polyline(painter, rect, &[[19.0, 6.0], [21.0, 10.0], [21.0, 14.0], [19.0, 18.0]]);
    } else {
        paint_polyline(painter, rect, &[[16.0, 9.0], [22.0, 15.0]]);
        paint_polyline(painter, rect, &[[22.0, 9.0], [16.0, 15.0]]);
    }
}

fn paint_gear(painter: &mut Painter, rect: Rect) {
    for tooth in 0..8_u8 {
        let (sin, cos) = (TAU * f32::from(tooth) / 8.0).sin_cos();
        paint_polyline(
            painter,
            rect,
            &[6.0, 8.6].map(|radius| [ICON_SIZE / 2.0 + radius * cos, ICON_SIZE / 2.0 + radius * sin]),
        );
    }
    for diameter in [14.0, 12.0].map(|diameter| 2 * painter.to_pixels(diameter / 2.0)) {
        painter.draw_outline(rect.centered(diameter, diameter), ICON_SIZE, ColorRole::Text);
    }
}

fn paint_polyline(painter: &mut Painter, rect: Rect, points: &[[f32; 2]]) {
    let points = points.iter().map(|point| point.map(|length| painter.to_pixels(length))).collect();
    let primitive = Primitive::Polyline {
        points,
        width: (2.0 * painter.scale.pixels_per_unit).into(),
        color: painter.theme[ColorRole::Text],
    };
    painter.draw(rect.centered(painter.to_pixels(ICON_SIZE), painter.to_pixels(ICON_SIZE)), primitive);
}
